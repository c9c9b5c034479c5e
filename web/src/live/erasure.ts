import { cache } from "@/api/query";
import type { BoardEvent } from "@/api/types";
import { forgetDraftsOf, store } from "@/store";
import { refreshQuery } from "./refresh";

export const erasures = ["message_deleted", "file_purged", "history_purged", "project_deleted"];

/** For what holds copies outside the cache: open forms and drafts. */
export const lastErasure = store<BoardEvent | undefined>(undefined);

export const erases = ({ type }: BoardEvent) => erasures.includes(type);

/** Erased words may be quoted in any read. What is on screen is read again, and the rest is dropped, so that it cannot flash up later. */
export function dropCopies(event: BoardEvent) {
  const { type, data } = event;
  cache.removeQueries({ type: "inactive" });
  // A transcript is read only from where it last ended, so it has to begin again.
  void cache.resetQueries({ queryKey: ["run.transcript"] });
  cache.getQueryCache().getAll().forEach(refreshQuery);
  if (type === "project_deleted" && data.args?.project) forgetDraftsOf(data.args.project);
  lastErasure.set(event);
}

/** The events that outlive an erasure. */
export function survivors(events: BoardEvent[], { type, data }: BoardEvent) {
  const gone = new Set(data.erases);
  const project = type === "project_deleted" ? data.args?.project : undefined;
  return events.filter((event) => !gone.has(event.seq) && (!project || event.project !== project));
}
