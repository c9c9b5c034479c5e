// A wait that a task inherits, or shares with many others, changes with no event for that task.
import { cache } from "@/api/query";
import type { Ask, BoardEvent, Page, Task, TaskDetail } from "@/api/types";
import type { InfiniteData } from "@tanstack/react-query";
import { refreshQuery } from "./refresh";

/** Reads again only what shows a task whose waits the event may have changed. */
export function refreshWaits({ type, data: { task, from, ask, run } }: BoardEvent) {
  if (task && type === "task_updated") refreshShowing((shown) => follows(shown, task, !!from));
  if (ask) refreshShowing((shown) => concerns(ask, shown));
  // Whether anybody is about to take a task depends on who is online, who is busy and whose budget is used up.
  if (run || type === "notice" || type.startsWith("agent_")) refreshShowing(ready);
}

const ready = ({ status, waiting_for, unattended }: Task) =>
  !!unattended || ((status === "todo" || status === "rejected") && waiting_for.length === 0);

function follows(shown: Task, changed: Task, moved: boolean) {
  if (shown.waiting_for.some((wait) => wait.task === changed.key)) return true;
  // Any task of its project may be a subtask's ancestor. What that one waits for changes by an edit, not by a move,
  // and a subtask that was ready has an event of its own.
  const unready = shown.waiting_for.length > 0 || shown.status === "backlog";
  return !moved && unready && !!shown.parent && shown.project === changed.project;
}

function concerns({ id, project, tasks = [], task_count = 0 }: Ask, shown: Task) {
  if (shown.waiting_for.some((wait) => wait.code === "ask" && wait.subject === id)) return true;
  return task_count > tasks.length ? shown.project === project : tasks.includes(shown.key);
}

function refreshShowing(outdated: (task: Task) => boolean) {
  for (const query of cache.getQueryCache().findAll({ queryKey: ["task.list"] })) {
    const list = query.state.data as InfiniteData<Page<Task>> | undefined;
    if (list?.pages.some((page) => page.items.some(outdated))) refreshQuery(query);
  }
  for (const query of cache.getQueryCache().findAll({ queryKey: ["task.get"] })) {
    const task = query.state.data as TaskDetail | undefined;
    if (task && (outdated(task) || task.children.some(outdated))) refreshQuery(query);
  }
}
