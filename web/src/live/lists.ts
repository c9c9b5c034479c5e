// The server's filters and orders, by which a change shows before the server has confirmed it.
// cases/lists.json holds both sides to them.
import type { BoardEvent, Input, Task } from "@/api/types";

export type TaskFilter = Input<"task.list">;
export type EventFilter = Pick<Input<"event.list">, "project" | "task" | "types">;

/** Whether a task is in a list, or undefined where only the server can tell. */
export function taskFits(task: Task, filter: TaskFilter): boolean | undefined {
  const { project, status, assignee, parent, label, ...rest } = filter;
  const fits =
    sameKey(project, task.project) &&
    sameKey(parent, task.parent) &&
    among(status, task.status) &&
    (!assignee || assignee.toLowerCase() === task.assignee) &&
    (!label || task.labels.includes(label));
  // Any other filter, such as a search, readiness or an Ask, is left to the server.
  const judged = Object.entries(rest).every(([name, value]) => paging.includes(name) || (value ?? "") === "");
  return fits && !judged ? undefined : fits;
}

const paging = ["order", "limit", "cursor"];

export function eventFits(event: BoardEvent, { project, task, types }: EventFilter): boolean {
  return sameKey(project, event.project) && sameKey(task, event.task) && among(types, event.type);
}

export const sameKey = (wanted?: string, key?: string) => !wanted || wanted.trim().toUpperCase() === key;
const among = (wanted: string[] | undefined, value: string) => !wanted?.length || wanted.includes(value);

/** Negative if `a` is listed before `b`. */
export function compareTasks(a: Task, b: Task, order: TaskFilter["order"]): number {
  return order === "updated"
    ? Date.parse(b.updated_at) - Date.parse(a.updated_at) || byArrival(b, a)
    : a.priority - b.priority || byArrival(a, b);
}

/** An imported task keeps its old date, so the date decides only between projects, whose numbers do not compare. */
function byArrival(a: Task, b: Task) {
  const byDate = a.project === b.project ? 0 : Date.parse(a.created_at) - Date.parse(b.created_at);
  return byDate || a.key.localeCompare(b.key, "en", { numeric: true });
}
