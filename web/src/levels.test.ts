// @vitest-environment node
import { ESLint } from "eslint";
import { expect, test } from "vitest";

// This rule needs no types, and loading them would take most of the time.
const eslint = new ESLint({
  overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
  ruleFilter: ({ ruleId }) => ruleId === "no-restricted-syntax",
});

test.each([
  [`me.level === "owner"`, true],
  [`level !== other`, true],
  [`useMe()?.level === wanted`, true],
  [`rank === "manager"`, true],
  [`levels.indexOf(me.level) > 1`, true],
  [`["manager", "owner"].includes(level)`, true],
  [`switch (member.level) {}`, true],
  [`levelNames[member.level]`, false],
  [`call("member.create", { level: "worker" })`, false],
])("%s judges a level: %s", async (code, refused) => {
  const [result] = await eslint.lintText(code, { filePath: "src/task/waits.ts" });
  expect(result?.messages.some(({ message }) => message.startsWith("Ask the server"))).toBe(refused);
});
