import { canWork } from "@/api/team";
import type { Member } from "@/api/types";
import { expect, test } from "vitest";
import cases from "../../cases/wakes.json";
import { mentionAt, whoWakes } from "./wakes";

const members = cases.members as Member[];
const { workers } = cases;
const responders: Record<string, string | undefined> = cases.responders;

test.each(cases.messages)("$name", ({ text, project, holder, submitter, repliedTo, author = "owner", wakes }) => {
  const setting = {
    members,
    workers,
    author,
    project,
    holder,
    submitter,
    repliedTo,
    responder: responders[project ?? ""],
  };
  expect(whoWakes(text, setting).map((member) => member.name)).toEqual(wakes);
});

test.each(Object.entries(cases.assignable))("work in %s is offered to those who can be given it", (project, names) => {
  expect(members.filter((member) => canWork(workers, member, project)).map((member) => member.name)).toEqual(names);
});

test("completion starts only at a word's beginning, and not in code", () => {
  expect(mentionAt("hi @co there", 6)).toBe("co");
  expect(mentionAt("`x` @co", 7)).toBe("co");
  expect(mentionAt("me@co", 5)).toBeUndefined();
  expect(mentionAt("`a @co`", 6)).toBeUndefined();
});
