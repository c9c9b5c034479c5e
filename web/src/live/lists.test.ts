import type { BoardEvent, Page, Task } from "@/api/types";
import { describe, expect, test } from "vitest";
import cases from "../../cases/lists.json";
import { eventFits, taskFits, type TaskFilter } from "./lists";
import { place } from "./tasks";

const minute = (n: number) => new Date(Date.UTC(2030, 0, 1, 0, n)).toISOString();
const tasks = cases.tasks.map(({ imported, ...task }, index) => ({
  project: task.key.split("-")[0],
  labels: [],
  created_at: imported ?? minute(index),
  updated_at: minute(100 + cases.changed.indexOf(task.key)),
  ...task,
})) as unknown as Task[];

describe.each(cases.lists)("$name", ({ keys, serverOnly, ...list }) => {
  const filter = list.filter as TaskFilter;

  test("no task is judged against the server", () => {
    for (const task of tasks) {
      expect(serverOnly ? [keys.includes(task.key), undefined] : [keys.includes(task.key)], task.key).toContain(
        taskFits(task, filter),
      );
    }
  });

  test("tasks take the server's places, in whatever order they arrive", () => {
    for (const arrivals of [tasks, tasks.toReversed()]) {
      const empty = { pageParams: [] as unknown[], pages: [{ items: [], head: 1, epoch: "e" } as Page<Task>] };
      const { pages } = arrivals.reduce((data, task) => place(data, task, filter), empty);
      expect(pages.flatMap((page) => page.items.map((task) => task.key))).toEqual(serverOnly ? [] : keys);
    }
  });
});

test.each(cases.feeds)("$name", ({ filter, texts }) => {
  const shown = cases.messages.filter(({ text, ...room }) =>
    eventFits({ type: "message", data: { text }, ...room } as BoardEvent, filter),
  );
  expect(shown.map((message) => message.text)).toEqual(texts);
});
