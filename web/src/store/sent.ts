import { own } from "./drafts";

/** Clears a draft once its text has arrived. Whatever has been typed over it in the meantime stays. */
export function clearSent(draft: string, text: string) {
  if (own<string>(draft).get() === text) own(draft).set(undefined);
}
