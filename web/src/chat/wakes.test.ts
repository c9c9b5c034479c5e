import type { Member } from "@/api/types";
import { expect, test } from "vitest";
import { mentionAt, whoWakes } from "./wakes";

const team = [
  ...["coder", "coder-2", "architect"].map((name) => ({ name, kind: "agent" })),
  { name: "owner", kind: "human" },
] as Member[];

test.each([
  ["@Coder-2, go", {}, ["coder-2"]],
  ["hello", {}, ["architect"]],
  ["@owner hello", {}, []],
  ["`@coder` and me@coder.example", {}, ["architect"]],
  ["hello", { holder: "coder" }, ["coder"]],
  ["hello", { holder: "me" }, []],
  ["@coder too", { repliedTo: "coder-2" }, ["coder", "coder-2"]],
])("%s with %o wakes %o", (text, setting, names) => {
  expect(whoWakes(text, { team, responder: "architect", ...setting }).map((member) => member.name)).toEqual(names);
});

test("completion starts only at a word's beginning", () => {
  expect(mentionAt("hi @co there", 6)).toBe("co");
  expect(mentionAt("me@co", 5)).toBeUndefined();
});
