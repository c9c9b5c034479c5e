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

/** Gives each message its latest text. An edited message keeps `edits`, as a mark. */
export function withEdits(events: BoardEvent[]): BoardEvent[] {
  const edits = new Map(
    events.filter((event) => event.type === "message_edited").map((event) => [event.data.edits, event.data.text]),
  );
  return events.map((event) =>
    edits.has(event.seq) ? { ...event, data: { ...event.data, text: edits.get(event.seq), edits: event.seq } } : event,
  );
}
