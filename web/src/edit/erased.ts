import { call, refused } from "@/api/call";
import type { BoardEvent, Position } from "@/api/types";
import { erasures, lastErasure } from "@/live/erasure";
import { connection } from "@/live/socket";
import { forgetDraftsOf, own, ownKeys, reread, stored } from "@/store";
import { closeDialog } from "@/ui/dialog";
import { useEffect } from "react";
import { same, valueAt, type Touched } from "./changes";

/** Keeps erased texts out of a person's drafts. It reads the log from where this browser last did, so time away counts too. */
export function watchErasures(person: string, { head, epoch }: Position) {
  const key = `erasures.${person}`;
  const swept = stored<Position>(key);
  if (reread<Position>(key)?.epoch !== epoch) swept.set({ head, epoch });

  async function sweep() {
    const after = reread<Position>(key)?.head;
    let cursor: string | undefined;
    do {
      const page = await call("event.list", { after, types: erasures, cursor });
      for (const event of page.items) await cleanDrafts(event);
      cursor = page.next_cursor;
      if (!cursor) swept.set({ head: page.head, epoch: page.epoch });
    } while (cursor);
  }

  // A sweep that fails leaves the position alone, so the next one makes up for it.
  const begin = () => void (connection.get() === "live" && sweep().catch(() => undefined));
  const stops = [connection.subscribe(begin), lastErasure.subscribe(begin)];
  return () => stops.forEach((stop) => stop());
}

async function cleanDrafts({ type, task, data }: BoardEvent) {
  if (type === "project_deleted" && data.args?.project) forgetDraftsOf(data.args.project);
  if (type === "history_purged" && task) await dropOutdated(task);
  for (const seq of data.erases ?? []) own(`edit.message.${seq}`).set(undefined);
  for (const name of ownKeys("edit.words.")) {
    const [seq, file = ""] = name.split(".").slice(2);
    if (data.erases?.includes(Number(seq)) || data.purged?.includes(file)) own(name).set(undefined);
  }
  for (const name of ownKeys("edit.file.")) {
    const entries = Object.values(own<Touched>(name).get() ?? {});
    if (entries.some(({ origin }) => origin && data.purged?.includes(origin))) own(name).set(undefined);
  }
}

/** An edit of the text that the task still has holds nothing that was erased. */
async function dropOutdated(task: string) {
  const draft = own<Touched>(`edit.task.${task}`);
  if (!draft.get()) return;
  const now = await call("task.get", { task }).catch((error: unknown) => {
    if (refused(error, "not_found", "forbidden")) return {};
    throw error;
  });
  const kept = Object.entries(draft.get() ?? {}).filter(([name, { base }]) => same(base, valueAt(now, name)));
  draft.set(kept.length > 0 ? Object.fromEntries(kept) : undefined);
}

/** Closes a dialog when the message or the file that it edits is erased. */
export function useCloseIfErased(subject: number | string | undefined) {
  useEffect(
    () =>
      lastErasure.subscribe(() => {
        const { erases = [], purged = [] } = lastErasure.get()?.data ?? {};
        if (subject && [...erases, ...purged].includes(subject)) closeDialog();
      }),
    [subject],
  );
}
