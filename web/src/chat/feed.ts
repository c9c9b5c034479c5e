import { usePages } from "@/api/query";
import type { BoardEvent, Input } from "@/api/types";
import { recentEvents } from "@/live/apply";
import { eventFits } from "@/live/lists";
import { useStore } from "@/store";
import { useMemo } from "react";
import { describe } from "./describe";

export type FeedFilter = Pick<Input<"event.list">, "project" | "task" | "types">;

/**
 * The events worth showing, oldest first. They are read outwards from the seq `around`, or else back from the latest.
 * Once they reach the present, those that arrive are added.
 */
export function useFeed({ project, task, types }: FeedFilter, around?: number) {
  const input = { project, task, types, limit: 100 };
  const earlier = usePages("event.list", { ...input, before: around });
  const later = usePages("event.list", { ...input, after: (around ?? 1) - 1, gaps: true }, { enabled: !!around });
  const recent = useStore(recentEvents);
  const isPending = earlier.isPending || (!!around && later.isPending);
  const hasLater = !!around && later.hasMore;
  const events = useMemo(() => {
    if (isPending) return [];
    const read = [...earlier.items.toReversed(), ...(around ? later.items : [])];
    const end = Math.max(read.at(-1)?.seq ?? 0, (around ? later.head : earlier.head) ?? Infinity);
    const fits = (event: BoardEvent) => event.seq > end && eventFits(event, { project, task, types });
    return withEdits([...read, ...(hasLater ? [] : recent.filter(fits))]).filter(
      (event) => event.type === "message" || describe(event),
    );
  }, [isPending, earlier.items, earlier.head, later.items, later.head, hasLater, around, recent, project, task, types]);
  const failed = around && later.error ? later : earlier;
  return {
    events,
    isPending,
    error: failed.error,
    refetch: failed.refetch,
    hasMore: earlier.hasMore,
    loadMore: earlier.loadMore,
    hasLater,
    loadLater: around ? later.loadMore : undefined,
  };
}

export type Feed = ReturnType<typeof useFeed>;

/** Gives each message its latest text at once, before its page has been read again. */
function withEdits(events: BoardEvent[]): BoardEvent[] {
  const edits = new Map(events.filter(({ type }) => type === "message_edited").map((edit) => [edit.data.edits, edit]));
  return events.map((event) => {
    const edit = edits.get(event.seq);
    if (!edit) return event;
    const { text, voice, transcribed } = edit.data;
    return { ...event, data: { ...event.data, text, voice, edited_at: transcribed ? event.data.edited_at : edit.at } };
  });
}
