import { call, patiently } from "@/api/call";
import { maxPage } from "@/api/limits";
import type { TaskAction } from "@/api/rights";
import type { Input, Task } from "@/api/types";
import { t } from "@/i18n";

/** Every task that matches, however many pages that takes. */
export async function allMatching(filter: Input<"task.count">) {
  const tasks = new Map<string, Task>();
  let cursor: string | undefined;
  do {
    const page = await patiently(() => call("task.list", { ...filter, limit: maxPage, cursor }));
    for (const task of page.items) tasks.set(task.key, task);
    cursor = page.next_cursor;
  } while (cursor);
  return [...tasks.values()];
}

/** What the server says that an action would come to. */
export interface Plan {
  changed: Task[];
  /** Those among `changed` for which Done passes over an approval or a check. */
  unreviewed: Task[];
  skipped: { key: string; why: string }[];
}

export async function planFor(
  tasks: Task[],
  action: TaskAction,
  obstacle?: (task: Task) => string | undefined,
): Promise<Plan> {
  const plan: Plan = { changed: [], unreviewed: [], skipped: [] };
  for (let from = 0; from < tasks.length; from += maxPage) {
    const part = tasks.slice(from, from + maxPage);
    const rights = await patiently(() => call("rights.check", { tasks: part.map((task) => task.key), why: action }));
    for (const task of part) {
      const found = rights.tasks[task.key];
      const why = found ? (found.why_not ?? obstacle?.(task)) : t("Not found.");
      if (why) plan.skipped.push({ key: task.key, why });
      else plan.changed.push(task);
      if (!why && found?.done_waives) plan.unreviewed.push(task);
    }
  }
  return plan;
}
