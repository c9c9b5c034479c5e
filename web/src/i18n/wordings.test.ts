import { expect, test } from "vitest";
import { render, type Catalogue, type Wording } from "./wordings";

const catalogue: Catalogue = {
  "a.stopped": { other: "Остановил {{.member}}: {{.reason}}" },
  "a.tasks": { one: "{{.count}} задача", few: "{{.count}} задачи", many: "{{.count}} задач" },
};

test.each<[string, Wording, string | undefined]>([
  ["plural forms", { key: "a.tasks", args: { count: "22" } }, "22 задачи"],
  ["text stays text", { key: "a.stopped", args: { member: "{{.reason}}", reason: "$&" } }, "Остановил {{.reason}}: $&"],
  [
    "a nested wording",
    { key: "a.stopped", args: { member: "x", reason: "5 tasks", "reason:key": "a.tasks", "reason.count": "5" } },
    "Остановил x: 5 задач",
  ],
  [
    "an unknown nested wording",
    { key: "a.stopped", args: { member: "x", reason: "why", "reason:key": "a.newer" } },
    "Остановил x: why",
  ],
  [
    "joined parts",
    { key: "join", args: { with: ", ", 1: "git", 2: "1 task", "2:key": "a.tasks", "2.count": "1" } },
    "git, 1 задача",
  ],
  ["an unknown key", { key: "a.newer" }, undefined],
  ["a missing value", { key: "a.stopped", args: { member: "x" } }, undefined],
])("%s", (_, wording, text) => {
  expect(render(catalogue, "ru", wording)).toBe(text);
});
