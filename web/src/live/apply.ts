import { cache } from "@/api/query";
import type { Activity, BoardEvent, Member, Run, TaskDetail } from "@/api/types";
import { store } from "@/store";
import { useSyncExternalStore } from "react";
import { dropCopies, erases, survivors } from "./erasure";
import { refresh, refreshQuery } from "./refresh";
import { refreshRights } from "./rights";
import { refreshStale } from "./stale";
import { showTask } from "./tasks";
import { refreshWaits } from "./waits";

/** The events since the subscription began, oldest first. Feeds add them to the pages that they have read. */
export const recentEvents = store<BoardEvent[]>([]);
const recentLimit = 1000;

/** The latest step of each live run, by its id. */
const activities = store<Record<string, Activity | undefined>>({});

export function useActivity(run?: Run) {
  return useSyncExternalStore(activities.subscribe, () => run && activities.get()[run.id]);
}

export function applyActivity(activity: Activity) {
  if (activity.usage.cost_usd !== activities.get()[activity.run]?.usage.cost_usd) refreshSpending(activity);
  activities.set({ ...activities.get(), [activity.run]: activity });
  refresh("run.transcript", (input) => input.run === activity.run);
}

/** Brings every cached read that the event bears on up to date. */
export function applyEvent(event: BoardEvent) {
  remember(event);
  if (erases(event)) {
    recentEvents.set(survivors(recentEvents.get(), event));
    activities.set({});
    dropCopies(event);
  }
  const { task, run } = event.data;
  if (task) showTask(task);
  if (run) applyRun(run);
  refreshStale(event);
  refreshWaits(event);
  refreshRights(event);
  if (changesMyView(event)) cache.getQueryCache().getAll().forEach(refreshQuery);
}

/** The reader's own projects and level decide what every read shows. */
function changesMyView({ data: { member, changed } }: BoardEvent) {
  const me = cache.getQueryData<Member>(["member.me", {}]);
  return member?.name === me?.name && !!changed?.some((field) => field === "projects" || field === "level");
}

/** Reads everything again, after a gap in the events. */
export function startAfresh() {
  recentEvents.set([]);
  // The gap may have held an erasure, after which a transcript no longer begins as it did.
  void cache.resetQueries({ queryKey: ["run.transcript"] });
  activities.set({});
  cache.getQueryCache().getAll().forEach(refreshQuery);
}

/** A run's cost counts for its agent, its task and every task above that. */
function refreshSpending({ task, project }: Pick<Run, "task" | "project">) {
  refresh("member.list");
  refresh("task.get", (input) => {
    const shown = cache.getQueryData<TaskDetail>(["task.get", input]);
    return !!task && !!shown && (shown.key === task || (shown.project === project && shown.children.length > 0));
  });
}

function applyRun(run: Run) {
  refreshSpending(run);
  if (run.state === "ended") {
    activities.set(Object.fromEntries(Object.entries(activities.get()).filter(([id]) => id !== run.id)));
  }
}

function remember(event: BoardEvent) {
  const events = [...recentEvents.get(), event];
  const full = events.length > recentLimit;
  recentEvents.set(full ? events.slice(recentLimit / 2) : events);
  if (full) refresh("event.list");
}
