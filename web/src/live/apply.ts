import { cache } from "@/api/query";
import type { Activity, Ask, BoardEvent, Run, TaskDetail } from "@/api/types";
import { store } from "@/store";
import { useSyncExternalStore } from "react";
import { refresh, refreshQuery } from "./refresh";
import { refreshRights } from "./rights";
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
  const { task, run, ask, member, project, board, file } = event.data;
  if (task) showTask(task);
  else if (event.task && event.type !== "message") refresh("task.get", (input) => input.task === event.task);
  if (run) applyRun(run);
  if (ask) applyAsk(ask);
  refreshWaits(event);
  refreshRights(event);
  if (member || event.type.startsWith("agent_")) refresh("member.list");
  if (member) refresh("member.me");
  if (project) refresh("project.list");
  if (board) refresh("board.get");
  if (file) refresh("file.list");
  if (file) refresh("file.versions");
  // A pause, a budget or a capability changes why tasks wait, with no event for each task.
  if (board || project || event.type === "member_updated") {
    refresh("task.list");
    refresh("task.get");
    refresh("inbox.list");
  }
  // An edit replaces the words wherever they were read.
  if (event.type === "message_edited") {
    for (const read of ["event.list", "inbox.list", "board.search", "ask.list", "ask.get"] as const) refresh(read);
  }
  if (task?.status === "done" || event.type === "run_ended") refresh("board.insights");
  if (event.data.from || event.type === "mr_merged" || run || ask || member || project || board) {
    refresh("board.report");
  }
  if (event.type === "notice" || (event.type === "task_created" && !task?.parent)) refresh("template.list");
  if (event.type === "notice" || event.data.callback) refresh("callback.list");
  if (event.type === "credential_issued") refresh("token.list");
  if (event.type === "bridge_updated" || member?.kind === "bridge") refresh("bridge.list");
  // A used budget, a failed callback or an agent's absence may leave work with nobody to do it.
  if (event.type === "notice" || event.data.callback || event.type.startsWith("agent_")) refresh("inbox.list");
  if (task || ask || event.data.review || event.data.check || event.type === "message") refresh("inbox.list");
}

/** Reads everything again, after a gap in the events. */
export function startAfresh() {
  recentEvents.set([]);
  activities.set({});
  cache.getQueryCache().getAll().forEach(refreshQuery);
}

function applyAsk({ id }: Ask) {
  refresh("ask.list");
  refresh("ask.get", (input) => input.ask === id);
  refresh("task.list", (input) => input.ask === id);
  refresh("task.count", (input) => input.ask === id);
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
  refresh("run.list", (input) => !input.task || input.task === run.task);
  refresh("run.get", (input) => input.run === run.id);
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
