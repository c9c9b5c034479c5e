import { cache } from "@/api/query";
import type { Page, Task, TaskDetail } from "@/api/types";
import type { InfiniteData, Query } from "@tanstack/react-query";
import { compareTasks, sameKey, taskFits, type TaskFilter } from "./lists";
import { refresh, refreshQuery } from "./refresh";

type Pages = InfiniteData<Page<Task>>;

/** The tasks that changed while a list was being read. Its answer may be older, and would put them back for a moment. */
const overtaking = new WeakMap<Query, Map<string, Task>>();

cache.getQueryCache().subscribe((event) => {
  if (event.type !== "updated" || event.query.state.fetchStatus !== "idle") return;
  const query = event.query as Query;
  const tasks = overtaking.get(query);
  overtaking.delete(query);
  tasks?.forEach((task) => showIn(query, task));
});

/** Shows a task's new state everywhere at once, then has the server confirm each list that it touches. */
export function showTask(task: Task) {
  for (const query of cache.getQueryCache().findAll({ queryKey: ["task.list"] })) {
    if (query.state.fetchStatus !== "idle") overtaking.set(query, new Map(overtaking.get(query)).set(task.key, task));
    showIn(query, task);
  }
  const { status, priority, assignee, holder } = task;
  cache.setQueryData<TaskDetail>(["task.get", { task: task.key }], (old) =>
    old && old.version <= task.version ? { ...old, status, priority, assignee, holder } : undefined,
  );
  refresh("task.count", (input) => sameKey(input.project, task.project));
  refresh("task.get", (input) => {
    const shown = cache.getQueryData<TaskDetail>(["task.get", input]);
    return [task.key, task.parent].includes(input.task) || !!shown?.children.some((child) => child.key === task.key);
  });
}

function showIn(query: Query, task: Task) {
  const filter = query.queryKey[1] as TaskFilter;
  const before = query.state.data as Pages | undefined;
  const after = before && place(before, task, filter);
  if (after !== before) {
    const { isInvalidated } = query.state;
    cache.setQueryData(query.queryKey, after);
    if (isInvalidated) query.invalidate();
  }
  if (after !== before || taskFits(task, filter) !== false) refreshQuery(query);
}

/** Returns the pages with the task where it now belongs, or the same pages if they do not change. */
export function place(data: Pages, task: Task, filter: TaskFilter): Pages {
  const old = data.pages.flatMap((page) => page.items).find((item) => item.key === task.key);
  if (old && old.version > task.version) return data;
  const belongs = taskFits(task, filter) ?? !!old;
  if (!old && !belongs) return data;

  let placed = !belongs;
  const pages = data.pages.map((page) => {
    const items = page.items.filter((item) => item.key !== task.key);
    const at = items.findIndex((item) => compareTasks(task, item, filter.order) < 0);
    if (!placed && (at >= 0 || !page.next_cursor || (old && page === data.pages.at(-1)))) {
      items.splice(at < 0 ? items.length : at, 0, task);
      placed = true;
    }
    return { ...page, items };
  });
  return { ...data, pages };
}
