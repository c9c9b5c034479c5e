import { expect, test } from "vitest";
import { optionText } from "./notices";

test("the answer that cancels says how many", () => {
  expect([undefined, 1, 21].map((count) => optionText("cancel", count))).toEqual([
    "Cancel task",
    "Cancel task",
    "Cancel 21 tasks",
  ]);
});
