import { cache } from "@/api/query";
import type { Page, Task } from "@/api/types";
import { expect, test } from "vitest";
import { place, showTask } from "./tasks";

const task = (n: number, fields: Partial<Task> = {}) =>
  ({
    key: `WEB-${n}`,
    project: "WEB",
    status: "todo",
    priority: 2,
    labels: [],
    version: 2,
    created_at: "2030-01-01T00:00:00Z",
    ...fields,
  }) as Task;
const list = (items: Task[], next_cursor?: string) => ({
  pageParams: [],
  pages: [{ items, next_cursor, head: 1, epoch: "e" }],
});
const keys = (data: { pages: Page<Task>[] }) => data.pages.flatMap((page) => page.items.map((item) => item.key));

test("a task joins by priority, then age", () => {
  const data = list([task(2), task(10)]);
  expect(keys(place(data, task(9), {}))).toEqual(["WEB-2", "WEB-9", "WEB-10"]);
  expect(keys(place(data, task(11, { priority: 0 }), {}))).toEqual(["WEB-11", "WEB-2", "WEB-10"]);
});

test("a task leaves a list that it no longer fits", () => {
  expect(keys(place(list([task(1)]), task(1, { status: "done" }), { status: ["todo"] }))).toEqual([]);
});

test("a task that belongs on an unread page waits for that page", () => {
  expect(keys(place(list([task(1)], "more"), task(2), {}))).toEqual(["WEB-1"]);
});

test("an older version, another project, a search and an Ask change nothing", () => {
  const data = list([task(1)]);
  expect(place(data, task(1, { version: 1, status: "done" }), { status: ["todo"] })).toBe(data);
  expect(place(data, task(2), { project: "API" })).toBe(data);
  expect(place(data, task(2), { q: "words" })).toBe(data);
  expect(place(data, task(2), { ask: "a1" })).toBe(data);
});

test("a read that began before a move does not put the task back", async () => {
  const column = (status: string) => ["task.list", { status: [status] }, "pages"];
  const answers = { backlog: list([task(1, { status: "backlog", version: 1 })]), todo: list([]) };
  const reads = Object.entries(answers).map(([status, answer]) =>
    cache.fetchQuery({ queryKey: column(status), queryFn: () => Promise.resolve(answer) }),
  );
  showTask(task(1));
  await Promise.all(reads);
  expect(cache.getQueryData(column("backlog"))).toEqual(list([]));
  expect(cache.getQueryData(column("todo"))).toEqual(list([task(1)]));
});
