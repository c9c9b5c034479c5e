import { cache } from "@/api/query";
import type { Ask, BoardEvent, Task } from "@/api/types";
import { afterEach, expect, test, vi } from "vitest";
import { applyEvent } from "./apply";

const task = (key: string, fields: Partial<Task> = {}) =>
  ({ key, project: key.split("-")[0], status: "todo", labels: [], waiting_for: [], version: 1, ...fields }) as Task;
const grandchild = task("WEB-3", { parent: "WEB-2", waiting_for: [{ code: "dependency", task: "API-1", text: "" }] });
const asked = task("WEB-4", { waiting_for: [{ code: "ask", subject: "a1", text: "" }] });
const ready = task("WEB-5", { parent: "WEB-2" });
const pages = (...items: Task[]) => ({ pages: [{ items }], pageParams: [] });

const reads = {
  grandchild: [["task.get", { task: "WEB-3" }], { ...grandchild, children: [] }],
  parent: [["task.get", { task: "WEB-2" }], { ...task("WEB-2"), children: [grandchild] }],
  subtasks: [["task.list", { parent: "WEB-2" }, "pages"], pages(grandchild)],
  asked: [["task.get", { task: "WEB-4" }], { ...asked, children: [] }],
  ready: [["task.get", { task: "WEB-5" }], { ...ready, children: [] }],
  "its tasks": [["task.list", { project: "OPS", ask: "a1" }, "pages"], pages()],
  "its count": [["task.count", { project: "OPS", ask: "a1" }], {}],
  asks: [["ask.list", {}, "pages"], pages()],
  inbox: [["inbox.list", {}], {}],
} as const;

const updated = (changed: Task, from?: Task["status"]) => ({ type: "task_updated", data: { task: changed, from } });
const listed = (fields: Partial<Ask>) => ({
  type: "ask_updated",
  data: { ask: { id: "a1", code: "no_capability", project: "WEB", ...fields } },
});
const inherited = ["grandchild", "parent", "subtasks"];
const ofAsk = ["its tasks", "its count", "asks", "inbox"];

afterEach(() => {
  cache.clear();
  vi.useRealTimers();
});

test.each([
  ["an ancestor's dependency finishes", updated(task("API-1", { status: "done" }), "todo"), [...inherited, "inbox"]],
  ["an ancestor gains a dependency", updated(task("WEB-1", { depends_on: ["API-2"] })), [...inherited, "inbox"]],
  ["an unrelated task moves", updated(task("WEB-9", { status: "done" }), "todo"), ["inbox"]],
  ["a task of another project is edited", updated(task("API-9")), ["inbox"]],
  ["an agent goes offline", { type: "agent_offline", data: {} }, ["parent", "ready", "inbox"]],
  ["one task leaves an Ask, and one joins", listed({ tasks: ["WEB-5"], task_count: 1 }), ["asked", "ready", ...ofAsk]],
  [
    "an Ask has more tasks than it names",
    listed({ tasks: ["WEB-9"], task_count: 201 }),
    [...inherited, "asked", "ready", ...ofAsk],
  ],
])("when %s, only what may be outdated is read again", async (_, event, expected) => {
  vi.useFakeTimers();
  for (const [key, data] of Object.values(reads)) cache.setQueryData(key, data);
  applyEvent(event as BoardEvent);
  await vi.advanceTimersByTimeAsync(1000);
  const stale = Object.entries(reads).filter(([, [key]]) => cache.getQueryState(key)?.isInvalidated);
  expect(stale.map(([name]) => name)).toEqual(expected);
});
