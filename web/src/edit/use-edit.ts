import { refused } from "@/api/call";
import { cache } from "@/api/query";
import type { Operation } from "@/api/types";
import { lastErasure } from "@/live/erasure";
import { own, store, useStore } from "@/store";
import { useEffect, useMemo, useState } from "react";
import { asInput, changedFields, same, valueAt, type Change, type Changed, type Touched } from "./changes";
import type { Controls, Fields } from "./fields";

interface Options {
  /** The read that the thing comes from. */
  reads: Operation;
  /** Keeps what is typed as a draft of this name. */
  draft?: string;
  /** The id of the file that is edited, by which its draft is found if the file is erased. */
  origin?: string;
}

export type Edit<F extends Fields> = ReturnType<typeof useEdit<F>>;

/** The state of a form that changes a thing, which others may change meanwhile. `thing` is always the latest. */
export function useEdit<F extends Fields>(thing: object, fields: F, { reads, draft, origin }: Options) {
  const source = useMemo(() => (draft ? own<Touched>(draft) : store<Touched | undefined>(undefined)), [draft]);
  const touched = useStore(source) ?? {};
  // A form follows the thing until somebody enters it. From then on nothing changes under their hands.
  const [held, setHeld] = useState<object>();
  // Except that erased words must go.
  useEffect(() => lastErasure.subscribe(() => setHeld(undefined)), []);
  const [saving, setSaving] = useState(false);
  const shown = held ?? thing;
  const changed = changedFields(thing, fields, touched);

  function touch(name: string, entry?: Touched[string]) {
    const others = Object.entries(source.get() ?? {}).filter(([other]) => other !== name);
    source.set(
      entry || others.length > 0
        ? { ...Object.fromEntries(others), ...(entry && { [name]: { ...entry, origin } }) }
        : undefined,
    );
  }

  function control(name: string, field: Fields[string]) {
    const untouched = { base: valueAt(shown, name), typed: field.show(valueAt(shown, name)) };
    function onChange(typed: unknown) {
      const entry = { base: (source.get()?.[name] ?? untouched).base, typed };
      setHeld(shown);
      touch(name, same(entry, untouched) ? undefined : entry);
    }
    return { label: field.label, value: (touched[name] ?? untouched).typed, onChange };
  }

  async function save(send: (change: Change<F>) => Promise<unknown>) {
    const reread = () => cache.invalidateQueries({ queryKey: [reads] });
    setSaving(true);
    try {
      if (changed.length > 0) await send(asInput(changed)).then(reread);
    } catch (error) {
      // The other's change has not reached this page yet.
      if (refused(error, "conflict")) await reread();
      throw error;
    } finally {
      setSaving(false);
    }
    // What was typed while the write travelled stays, as an edit of what was sent.
    for (const [name, { typed }] of Object.entries(touched)) {
      const [now, sent] = [source.get()?.[name], changed.find((field) => field.name === name)];
      if (!now || same(now.typed, typed)) touch(name);
      else if (sent) touch(name, { base: sent.mine, typed: now.typed });
    }
    setHeld(undefined);
  }

  return {
    controls: Object.fromEntries(
      Object.entries(fields).map(([name, field]) => [name, control(name, field)]),
    ) as Controls<F>,
    // The event of one's own write may come before its answer.
    clashes: saving ? [] : changed.filter((field) => field.clashes),
    hasDraft: !!draft && Object.keys(touched).length > 0,
    saving,
    save,
    hold: () => setHeld(shown),
    /** Ends a clash that has been seen: the field holds `value` from here on, as an edit of the other's. */
    settle: ({ name, field, theirs }: Changed, value: unknown) => {
      setHeld(thing);
      touch(name, same(value, theirs) ? undefined : { base: theirs, typed: field.show(value) });
    },
    discard: () => {
      setHeld(thing);
      source.set(undefined);
    },
  };
}
