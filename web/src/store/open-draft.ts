import { useCallback, useEffect, useRef, useState } from "react";
import { own } from "./drafts";

/**
 * The draft of a form while it is open. Another tab may write over the stored copy or send it, so the form
 * holds its own, and stores that again when the person comes back to it or closes it.
 */
export function useOpenDraft<T extends object>(key: string, first: () => T, worthKeeping: (value: T) => boolean) {
  const [value, setValue] = useState(() => own<T>(key).get() ?? first());
  const unsent = useRef(worthKeeping(value) ? value : undefined);
  const keep = useCallback(() => unsent.current && own<T>(key).set(unsent.current), [key]);
  useEffect(() => {
    addEventListener("focus", keep);
    return () => {
      removeEventListener("focus", keep);
      keep();
    };
  }, [keep]);

  function change(part: Partial<T>) {
    const next = { ...(unsent.current ?? value), ...part };
    setValue(next);
    unsent.current = worthKeeping(next) ? next : undefined;
    own<T>(key).set(unsent.current);
  }

  /** Whatever has been typed since `value` was sent stays. */
  function sent() {
    const isSent = (other?: T) => JSON.stringify(other) === JSON.stringify(value);
    if (isSent(unsent.current)) unsent.current = undefined;
    if (isSent(own<T>(key).get())) own(key).set(undefined);
  }

  return { value, change, sent };
}
