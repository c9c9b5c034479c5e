import { useCallback, useMemo, useSyncExternalStore } from "react";

export interface Store<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

/** A value that lives outside React and outside the server. */
export function store<T>(value: T, onChange?: (value: T) => void): Store<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      onChange?.(next);
      listeners.forEach((listener) => listener());
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export const useStore = <T>(source: Store<T>) => useSyncExternalStore(source.subscribe, source.get);

const prefix = "teamboard.";
const remembered = new Map<string, Store<unknown>>();

/** A store that survives a reload, and is shared by everything that uses its key. */
export function stored<T>(key: string): Store<T | undefined> {
  const found = remembered.get(key) ?? store(load(key), (value) => save(key, value));
  remembered.set(key, found);
  return found as Store<T | undefined>;
}

/** Takes over what another tab has stored under a key, and returns it. */
export function reread<T>(key: string) {
  const source = stored<T>(key);
  const latest = (load(key) as T | undefined) ?? source.get();
  if (JSON.stringify(latest) !== JSON.stringify(source.get())) source.set(latest);
  return latest;
}

export function useStored<T>(key: string) {
  const source = useMemo(() => stored<T>(key), [key]);
  return [useStore(source), source.set] as const;
}

/** Unsent text. It outlives navigation, a lost connection and a reload. */
export function useDraft(key: string) {
  const [text, setText] = useStored<string>(`draft.${key}`);
  return [text ?? "", useCallback((next: string) => setText(next || undefined), [setText])] as const;
}

/** Leaves no unsent text behind for the next person at this browser. */
export function forgetDrafts() {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(`${prefix}draft.`)) localStorage.removeItem(key);
  }
}

function load(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(prefix + key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

function save(key: string, value: unknown) {
  try {
    if (value === undefined) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {
    // With storage full or forbidden, the value lasts until the page closes.
  }
}
