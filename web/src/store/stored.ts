import { useMemo } from "react";
import { store, useStore, type Store } from "./value";

const prefix = "teamboard.";
const remembered = new Map<string, Store<unknown>>();

/** A store that survives a reload, and is shared by everything that uses its key. */
export function stored<T>(key: string): Store<T | undefined> {
  const found = remembered.get(key) ?? store(load(key));
  remembered.set(key, found);
  function set(value: T | undefined) {
    save(key, value);
    found.set(value);
  }
  return { ...(found as Store<T | undefined>), set };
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

/** The keys that begin so. */
export function storedKeys(start: string) {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix + start))
      .map((key) => key.slice(prefix.length));
  } catch {
    return [];
  }
}

/** Follows what other tabs store under the keys that begin so. */
export function followOtherTabs(start: string) {
  addEventListener("storage", ({ key }) => {
    const name = key?.slice(prefix.length);
    if (name && key?.startsWith(prefix + start)) remembered.get(name)?.set(load(name));
  });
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
