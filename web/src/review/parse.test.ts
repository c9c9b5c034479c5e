import { expect, test } from "vitest";
import { parseChanges, partsByPath, shownName, wholeParts } from "./parse";

const edit = `diff --git a/a b.sql b/a b.sql
--- a/a b.sql\t
+++ b/a b.sql\t
@@ -7,2 +7,2 @@
 kept
--- a comment
+new
\\ No newline at end of file
`;

test("lines are numbered, also those that look like headers", () => {
  const [file] = parseChanges(edit);
  expect(file).toMatchObject({ path: "a b.sql", kind: "modify", added: 1, removed: 1 });
  expect(file?.hunks[0]?.changes.slice(1)).toMatchObject([
    { type: "delete", content: "-- a comment", lineNumber: 8 },
    { type: "insert", content: "new", lineNumber: 8 },
  ]);
});

test("no file is dropped: quoted, renamed, binary or cut off", () => {
  const diff = [
    'diff --git "a/\\321\\217.txt" "b/\\321\\217.txt"\nnew file mode 100644\n--- /dev/null\n+++ "b/\\321\\217.txt"\n@@ -0,0 +1 @@\n+x\n',
    "diff --git a/old b/new\nsimilarity index 100%\nrename from old\nrename to new\n",
    "diff --git a/logo.png b/logo.png\nindex 1..2 100644\nBinary files a/logo.png and b/logo.png differ\n",
    "diff --git a/cut b/cut\n--- a/cut\n+++ b/cut\n@@ -1,50 +1,50 @@\n first\n",
  ];
  expect(parseChanges(diff.join(""))).toMatchObject([
    { path: "я.txt", kind: "add" },
    { path: "new", from: "old" },
    { path: "logo.png" },
    { path: "cut", raw: diff[3] },
  ]);
});

test("a file's lines are taken from the whole diff only if all of them are there", () => {
  const file = { path: "a b.sql", status: "modified", added: 1, deleted: 1, binary: false } as const;
  const byPath = partsByPath(edit);
  expect(wholeParts(byPath, file)).toHaveLength(1);
  expect(wholeParts(byPath, { ...file, added: 2 })).toBeUndefined();
  expect(wholeParts(byPath, { ...file, path: "other", added: 0, deleted: 0 })).toBeUndefined();
});

const added = (name: string, line: string) =>
  `diff --git a/${name} b/${name}\nnew file mode 100644\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+${line}\n`;

test("a file is never drawn with the lines of one whose name is nearly the same", () => {
  const quoted = added("x", "other").replace(/([ab])\/x/g, '"$1/\\"a\\""');
  expect([...partsByPath(added("a ", "other") + added("a\u202e", "other") + quoted).keys()]).not.toEqual(
    expect.arrayContaining([expect.stringMatching(/^(a|"a"|a‹U\+202E›)$/)]),
  );
});

test("characters that disguise a name or a line are spelled out", () => {
  expect(shownName("\u202egpj.sh\n")).toBe("‹U+202E›gpj.sh‹U+000A›");
  const [file] = parseChanges(added("a", "\t# note\rrun() \u2066\r"));
  expect(file?.hunks[0]?.changes[0]?.content).toBe("\t# note‹U+000D›run() ‹U+2066›\r");
});
