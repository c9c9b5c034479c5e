import { expect, test } from "vitest";
import { noticeText, optionText } from "./notices";

test.each([
  ["no_capability", { needs: "cobol" }, 1, "No member can take the task, which needs: cobol."],
  ["no_capability", { needs: "cobol" }, 21, "21 tasks need what no member offers: cobol."],
  ["no_capability", { needs: "", assignee: "" }, 1, "No member can take the task. Add"],
  ["no_capability", { needs: "", assignee: "" }, 2, "2 tasks have no member who can take them."],
  ["no_check", { check: "lint" }, 3, "3 tasks need the check lint, which no runner offers."],
  ["no_reviewer", { kind: "agent" }, 2, "2 tasks need a review by an agent"],
  ["no_reviewer", { kind: "human" }, 2, "2 tasks need more people's approvals"],
  ["dependency_cancelled", { dependency: "WEB-1", cancelled: "WEB-1" }, 1, "depends on WEB-1, which was cancelled."],
  ["dependency_cancelled", { dependency: "WEB-2", cancelled: "WEB-1" }, 1, "WEB-2, which was cancelled with WEB-1."],
  ["dependency_cancelled", { dependency: "WEB-2", cancelled: "WEB-1" }, 4, "WEB-1 was cancelled, and 4 tasks depend"],
  ["attempts", { attempts: "3" }, 1, "The server's words"],
])("%s with %j is worded for %i", (code, args, task_count, words) => {
  expect(noticeText({ text: "The server's words", code, args, task_count })).toContain(words);
});

test("the answer that cancels says how many", () => {
  expect([undefined, 1, 21].map((count) => optionText("cancel", count))).toEqual([
    "Cancel task",
    "Cancel task",
    "Cancel 21 tasks",
  ]);
});
