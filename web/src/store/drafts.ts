import { useCallback, useMemo } from "react";
import { followOtherTabs, stored, storedKeys } from "./stored";
import { useStore, type Store } from "./value";

/** Whom this page was drawn for. It never changes: another person gets a fresh page. */
let author: string | undefined;
/** Who last signed in, in any tab. All tabs share one cookie, so theirs is the name that a write would carry. */
const signedIn = stored<string>("own");

const ownPrefix = () => `own.${author}.`;
/** The first release stored drafts under no name. */
const namelessPrefix = "draft.";

followOtherTabs("own");
signedIn.subscribe(() => author && signedIn.get() !== author && location.reload());

/** Says whose session this is, if anyone's. Nameless drafts pass only to a session that was already there. */
export function claimDrafts(name: string | undefined) {
  author ??= name;
  if (name) signedIn.set(name);
  for (const key of storedKeys(namelessPrefix)) {
    if (name === author && name) own(key.slice(namelessPrefix.length)).set(stored(key).get());
    stored(key).set(undefined);
  }
}

/** The names of this person's drafts that begin so. */
export const ownKeys = (start = "") => storedKeys(ownPrefix() + start).map((key) => key.slice(ownPrefix().length));

/** Whether anything unsent is kept. Answered mentions, branches, keys and the choice of a message to answer do not count. */
export const hasDrafts = () =>
  ownKeys().some(
    (name) => !/^answered$|^branch\.|\.(sending|reply)$/.test(name) && JSON.stringify(own(name).get()) !== "[]",
  );

/** Leaves nothing of this person's in the browser. */
export function forgetDrafts() {
  for (const key of storedKeys(ownPrefix())) stored(key).set(undefined);
  author = undefined;
  signedIn.set(undefined);
}

/** Drops the drafts that name a deleted project or its tasks, which a new project of that key would be shown. */
export function forgetDraftsOf(project: string) {
  const named = new RegExp(`^[a-z.-]+\\.${project}($|[-.])`);
  for (const name of ownKeys()) if (named.test(name)) own(name).set(undefined);
}

/** Something that only the signed-in person gets back. It outlives navigation, a reload and the end of a session. */
export function own<T>(key: string): Store<T | undefined> {
  const source = stored<T>(ownPrefix() + key);
  function set(value: T | undefined) {
    source.set(value);
    // The same words, typed afresh, are a new message and no retry.
    if (value === undefined) lastSending(key).set(undefined);
  }
  return { ...source, set };
}

/** A request whose answer never came, with the idempotency key that it carried. */
export interface Sending {
  request: string;
  key: string;
  /** The rate limit turned it away, so it has not been performed. */
  deferred?: boolean;
}

/** The unanswered sending of a draft, which goes when the draft does. */
export const lastSending = (draft: string) => stored<Sending>(`${ownPrefix()}${draft}.sending`);

export function useOwn<T>(key: string) {
  const source = useMemo(() => own<T>(key), [key]);
  return [useStore(source), source.set] as const;
}

/** Unsent text. */
export function useDraft(key: string) {
  const [text, setText] = useOwn<string>(key);
  return [text ?? "", useCallback((next: string) => setText(next || undefined), [setText])] as const;
}
