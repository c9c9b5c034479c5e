import js from "@eslint/js";
import { createTypeScriptImportResolver } from "eslint-import-resolver-typescript";
import imports from "eslint-plugin-import-x";
import hooks from "eslint-plugin-react-hooks";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import typescript from "typescript-eslint";

/** The folders of src, lowest first. Each imports only from itself and from those before it. */
const layers = [
  // What every feature is built from.
  "store",
  "api",
  "i18n",
  "live",
  "ui",
  "edit",
  // Features whose parts other features show.
  "auth",
  "project",
  "files",
  "voice",
  "task",
  "ask",
  "chat",
  "team",
  "review",
  // Screens that are put together from those.
  "inbox",
  "report",
  "task-page",
  "board",
  "workflows",
  "insights",
  "settings",
  // The frame around every screen. Only the router and main.tsx stand above it.
  "shell",
];

const source = join(import.meta.dirname, "src");
// A folder that is missing from the list may import nothing from src, so a new one has to be given its place.
const zones = readdirSync(source, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    target: join(source, name),
    from: source,
    except: layers.slice(0, layers.indexOf(name) + 1),
    message: `${name} may import only from the layers before it in eslint.config.js.`,
  }));

/** The ways in which code could decide something by a member's level. */
const level =
  ":matches(Identifier[name='level'], MemberExpression[property.name='level'], ChainExpression[expression.property.name='level'])";
const levelName = "Literal[value=/^(viewer|worker|manager|owner)$/]";
const levelJudgements = [
  `:matches(BinaryExpression, SwitchStatement, SwitchCase) > :matches(${level}, ${levelName})`,
  `CallExpression[callee.property.name=/^(includes|indexOf|has)$/] > :matches(${level}, ${levelName})`,
];

export default typescript.config(
  { ignores: ["dist", "test-results", "playwright-report", "src/api/schema.gen.ts"] },
  js.configs.recommended,
  {
    files: ["**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { "react-hooks": hooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      "@typescript-eslint/no-non-null-assertion": "error",
      "no-restricted-syntax": [
        "error",
        { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message: "Users' text stays text." },
        ...levelJudgements.map((selector) => ({
          selector,
          message: "Ask the server what is allowed: see api/rights.ts.",
        })),
      ],
    },
  },
  {
    files: ["src/**/*.{ts,tsx}"],
    plugins: { "import-x": imports },
    settings: {
      "import-x/extensions": [".ts", ".tsx"],
      "import-x/resolver-next": [createTypeScriptImportResolver({ project: join(source, "../tsconfig.json") })],
    },
    rules: {
      "no-restricted-imports": [
        "error",
        {
          name: "@tanstack/react-query",
          importNames: ["useQuery", "useInfiniteQuery"],
          message: "Read through api/query.ts, which says at once that a read has failed.",
        },
      ],
      "import-x/no-restricted-paths": ["error", { zones }],
      "import-x/no-cycle": ["error", { ignoreExternal: true, includeTypes: true }],
      "import-x/no-self-import": "error",
    },
  },
  { files: ["src/api/query.ts"], rules: { "no-restricted-imports": "off" } },
  // Playwright reads what a fixture needs from its first parameter, even when that is nothing.
  { files: ["e2e/**"], rules: { "no-empty-pattern": "off" } },
);
