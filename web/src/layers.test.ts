// @vitest-environment node
import { ESLint } from "eslint";
import { expect, test } from "vitest";

// These rules need no types, and loading them would take most of the time.
const eslint = new ESLint({
  overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
  ruleFilter: ({ ruleId }) => ruleId.startsWith("import-x/"),
});

const upward = "import-x/no-restricted-paths";
const cycle = "import-x/no-cycle";

test.each([
  ["task/waits.ts", `import "@/ui/button";`, []],
  ["task/waits.ts", `import "./link";`, []],
  ["task/waits.ts", `import "@/chat/wakes";`, [upward]],
  ["task/waits.ts", `import "../chat/wakes";`, [upward]],
  ["task/waits.ts", `void import("@/chat/wakes");`, [upward]],
  ["task/waits.ts", `void import("../chat/wakes");`, [upward]],
  ["task/waits.ts", `export * from "@/chat/wakes";`, [upward]],
  ["task/waits.ts", `import type { FeedFilter } from "@/chat/feed";`, [upward]],
  ["task/waits.ts", `import { TaskRow } from "./row";`, [cycle]],
  ["task/waits.ts", `import type { TaskRow } from "@/task/row";`, [cycle]],
  ["task/waits.ts", `void import("./row");`, [cycle]],
  ["project/new-project.tsx", `import { newProject } from "./dialogs";`, [cycle]],
  ["shell/places.ts", `import { router } from "@/router";`, [upward, cycle]],
])("in %s, %s breaks %j", async (file, code, rules) => {
  const [result] = await eslint.lintText(code, { filePath: `src/${file}` });
  expect(new Set(result?.messages.map((message) => message.ruleId))).toEqual(new Set(rules));
});
