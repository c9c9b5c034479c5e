import { cache } from "@/api/query";
import type { BoardEvent } from "@/api/types";
import { afterEach, expect, test, vi } from "vitest";
import { applyEvent } from "./apply";

const sources = import.meta.glob<string>(["../**/*.{ts,tsx}", "!../**/*.test.*"], {
  query: "?raw",
  import: "default",
  eager: true,
});
const uses = Object.values(sources)
  .join("\n")
  .matchAll(/(?:useRead|usePages|useAll)\(\s*"([\w.]+)"/g);
const reads = [...new Set([...uses].map((use) => use[1] ?? ""))].sort();

/** The forge is set when the server starts, and what an edit replaced stays as it was. */
const unchanging = ["forge.list", "task.history"];
const input = { task: "WEB-1", project: "WEB", ask: "a1", run: "r1", path: "plan.md" };
const task = { key: "WEB-1", project: "WEB", status: "todo", labels: [], waiting_for: [], children: [], version: 1 };
const rights = ["rights.check", "rights.get"];
const routed = ["board.report", "inbox.list", "task.get", "task.list"];
const ofMembers = ["member.list", "member.me"];

const cases: [string, object, string[]][] = [
  ["a message", { type: "message", task: "WEB-1", data: {} }, ["chat.replies", "inbox.list"]],
  [
    "an edit",
    { type: "message_edited", data: {} },
    ["ask.get", "ask.list", "board.search", "chat.replies", "event.list", "inbox.list"],
  ],
  [
    "a move",
    { type: "task_updated", task: "WEB-1", data: { task, from: "done" } },
    ["board.insights", "task.count", "task.dependents", ...routed],
  ],
  [
    "a question",
    { type: "ask_created", task: "WEB-1", data: { ask: { id: "a1" } } },
    ["ask.get", "ask.list", "task.count", ...routed],
  ],
  [
    "a run's end",
    { type: "run_ended", task: "WEB-1", data: { run: { id: "r1", task: "WEB-1", state: "ended" } } },
    ["board.insights", "board.report", "member.list", "run.get", "run.list", "task.get", "task.list"],
  ],
  [
    "a spent budget",
    { type: "notice", data: { code: "budget_member" } },
    ["callback.list", "member.list", "signin.get", "template.list", ...routed],
  ],
  [
    "a new retention",
    { type: "notice", data: { code: "retention_on" } },
    ["callback.list", "member.list", "retention.get", "signin.get", "template.list", ...routed],
  ],
  [
    "a failing callback",
    { type: "callback_updated", data: { callback: {} } },
    ["board.report", "callback.list", "inbox.list"],
  ],
  ["a new intake", { type: "intake_created", data: {} }, ["intake.list"]],
  ["an agent's leaving", { type: "agent_offline", data: { member: { name: "coder" } } }, [...ofMembers, ...routed]],
  [
    "a change of another's projects",
    { type: "member_updated", data: { member: { name: "coder" }, changed: ["projects"] } },
    [...ofMembers, ...rights, ...routed, "signin.get", "token.list"],
  ],
  [
    "a change of one's own projects",
    { type: "member_updated", data: { member: { name: "anna" }, changed: ["projects"] } },
    reads,
  ],
  [
    "another repository",
    { type: "project_updated", data: { project: {}, changed: ["repo"] } },
    ["project.list", "repo.check", ...rights, ...routed],
  ],
  ["a pause of everything", { type: "board_updated", data: { board: {} } }, ["board.get", ...rights, ...routed]],
  ["a saved file", { type: "file_updated", data: { file: {} } }, ["file.list", "file.read", "file.versions"]],
  ["a bridge's news", { type: "bridge_updated", data: {} }, ["bridge.list"]],
  ["a new token", { type: "credential_issued", data: {} }, ["token.list"]],
];

afterEach(() => {
  cache.clear();
  vi.useRealTimers();
});

test.each(cases)("%s makes exactly its reads stale", async (_, event, expected) => {
  vi.useFakeTimers();
  const answers: Record<string, object> = {
    "member.me": { name: "anna" },
    "task.get": task,
    "task.list": { pages: [{ items: [task] }] },
  };
  const inputs: Record<string, object> = { "member.me": {}, "task.get": { task: "WEB-1" } };
  for (const read of reads) cache.setQueryData([read, inputs[read] ?? input], answers[read] ?? {});
  applyEvent(event as BoardEvent);
  await vi.advanceTimersByTimeAsync(1000);
  const stale = reads.filter((read) => cache.getQueryState([read, inputs[read] ?? input])?.isInvalidated);
  expect(stale).toEqual(reads.filter((read) => expected.includes(read)));
});

test("every read that a screen makes has an event that renews it", () => {
  const renewed = cases.flatMap(([, , stale]) => (stale === reads ? [] : stale));
  expect(reads.filter((read) => !renewed.includes(read))).toEqual(unchanging);
});
