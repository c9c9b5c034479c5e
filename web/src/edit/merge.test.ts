import { expect, test } from "vitest";
import { merge, mergeLists } from "./merge";

const lines = (text?: string) => text?.replaceAll(" ", "\n");

test.each([
  ["different lines", "A b c", "a b C", "A b C"],
  ["neighbouring lines", "A b c", "a B c", "A B c"],
  ["both add at the end", "a b c x", "a b c y", "a b c x y"],
  ["one adds before a line that the other rewrites", "a B c", "a x b c", "a x B c"],
  ["one deletes, the other adds", "a c", "a b c y", "a c y"],
  ["a change that both made", "A b c", "A b C", "A b C"],
  ["one line, two ways", "a B c", "a X c", undefined],
  ["one deletes what the other rewrites", "a c", "a X c", undefined],
  ["one adds inside what the other deletes", "a", "a b x c", undefined],
])("%s", (_, theirs, mine, merged) => {
  expect(merge("a\nb\nc", lines(theirs) ?? "", lines(mine) ?? "")).toBe(lines(merged));
});

test("lists keep what either added and lose what either removed", () => {
  expect(mergeLists(["a", "b", "c"], ["b", "c", "x"], ["a", "c", "y"])).toEqual(["c", "x", "y"]);
  expect(mergeLists(["a"], null, ["b"])).toBeUndefined();
});
