import { expect, test } from "vitest";
import type { BoardEvent } from "@/api/types";
import { describeChange } from "./changes";

const coder = (fields: object) => ({ member: { name: "coder", ...fields } });
const site = (fields: object) => ({ project: { name: "Site", ...fields } });

test.each([
  ["anna", { ...coder({ paused: true }), changed: ["paused"] }, "anna paused coder"],
  [undefined, { ...coder({ paused: true }), changed: ["paused"] }, "Team Board paused coder"],
  [
    "anna",
    { ...coder({ level: "manager", projects: ["WEB"] }), changed: ["level", "projects"] },
    "anna set the level of coder to manager · anna set the projects of coder to WEB",
  ],
  ["anna", { ...coder({}), created: true }, "anna added coder to the team"],
  ["anna", { ...coder({}), changed: [] }, undefined],
  ["coder", { ...coder({}), changed: ["capabilities", "runner_problems"] }, undefined],
  ["anna", { ...site({}), changed: ["instructions"] }, "anna changed the instructions of Site"],
  ["anna", { board: { paused: false }, changed: ["paused"] }, "anna resumed everything"],
  ["anna", { board: { paused: true, responder: "a" }, changed: ["responder"] }, "anna made a the team's responder"],
  ["anna", coder({}), "anna changed the settings of coder"],
])("a change by %s of %j reads %s", (actor, data, sentence) => {
  expect(describeChange({ actor, data } as BoardEvent)).toBe(sentence);
});
