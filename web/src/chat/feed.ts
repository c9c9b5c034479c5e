import { usePages } from "@/api/query";
import type { BoardEvent, Input } from "@/api/types";
import { recentEvents } from "@/live/apply";
import { eventFits } from "@/live/lists";
import { useStore } from "@/store";
import { useMemo } from "react";
import { describe } from "./describe";

export type FeedFilter = Pick<Input<"event.list">, "project" | "task" | "types" | "before">;

/** The events worth showing, oldest first: the pages read so far, then what has arrived since. */
export function useFeed({ project, task, types, before }: FeedFilter) {
  const pages = usePages("event.list", { project, task, types, before, limit: 100 });
  const recent = useStore(recentEvents);
  const { items, head } = pages;
  const events = useMemo(() => {
    const fits = (event: BoardEvent) => eventFits(event, { project, task, types });
    const arrived = head === undefined || before ? [] : recent.filter((event) => event.seq > head && fits(event));
    return withEdits([...items.toReversed(), ...arrived]).filter(
      (event) => event.type === "message" || describe(event),
    );
  }, [items, head, recent, project, task, types, before]);
  return { ...pages, events };
}

/** Gives each message its latest text at once, before its page has been read again. */
function withEdits(events: BoardEvent[]): BoardEvent[] {
  const edits = new Map(events.filter(({ type }) => type === "message_edited").map((edit) => [edit.data.edits, edit]));
  return events.map((event) => {
    const edit = edits.get(event.seq);
    return edit ? { ...event, data: { ...event.data, text: edit.data.text, edited_at: edit.at } } : event;
  });
}
