import type { DiffFile } from "@/api/types";
import { parsePatch } from "diff";
import type { ChangeData, HunkData } from "react-diff-view";

export interface ChangedFile {
  path: string;
  /** Set when the file was renamed. */
  from?: string;
  kind: "add" | "delete" | "modify";
  hunks: HunkData[];
  added: number;
  removed: number;
  /** The file's part of the diff, shown as it is when there are no lines to draw. */
  raw: string;
}

/** Control characters, and the marks that reorder text. Tabs and line ends are not among them. */
const unseen = /(?!\t|\r?\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

const codeOf = (character: string) => `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`;

/** Writes out the characters that would make a text read differently from how it runs. */
const spelledOut = (text: string) => text.replace(unseen, codeOf);

/** The same for a file's name, in which tabs and line ends are as misleading. */
export const shownName = (path: string) => spelledOut(path).replace(/[\t\r\n]/g, codeOf);

/** Splits a diff by file. Each is parsed apart, so that a cut-off end hides nothing before it. */
export function parseChanges(diff: string): ChangedFile[] {
  return spelledOut(diff)
    .split(/(?<=\n)(?=diff --git )/)
    .filter((raw) => raw.trim())
    .flatMap((raw) => {
      try {
        return parsePatch(raw).map((patch) => describe(patch, raw));
      } catch {
        return [
          {
            path: raw.slice(0, raw.indexOf("\n")).replace(/^.* "?b\//, ""),
            kind: "modify" as const,
            hunks: [],
            added: 0,
            removed: 0,
            raw,
          },
        ];
      }
    });
}

/** Returns a file's parts of a diff, unless some of its lines are missing there. A file that became a link has two. */
export function wholeParts(byPath: Map<string, ChangedFile[]>, file: DiffFile): ChangedFile[] | undefined {
  // Text with a NUL counts as binary, and has lines only when it is read alone.
  const parts = file.binary ? undefined : byPath.get(file.path);
  const sum = (side: "added" | "removed") => parts?.reduce((lines, part) => lines + part[side], 0);
  return sum("added") === file.added && sum("removed") === file.deleted ? parts : undefined;
}

/** Leaves out a part whose name was quoted, trimmed or spelled out, since it could be taken for another file's. */
export function partsByPath(diff: string) {
  const byPath = new Map<string, ChangedFile[]>();
  for (const part of parseChanges(diff)) {
    const heading = part.raw.slice(0, part.raw.indexOf("\n"));
    if (heading.endsWith(` b/${part.path}`) && !heading.includes("‹U+"))
      byPath.set(part.path, [...(byPath.get(part.path) ?? []), part]);
  }
  return byPath;
}

type Patch = ReturnType<typeof parsePatch>[number];

function describe(patch: Patch, raw: string): ChangedFile {
  const [from, to] = [patch.oldFileName, patch.newFileName].map((name) =>
    name === "/dev/null" ? undefined : name?.replace(/^[ab]\//, ""),
  );
  const hunks = patch.hunks.map(numbered);
  const count = (type: ChangeData["type"]) =>
    hunks.reduce((sum, hunk) => sum + hunk.changes.filter((change) => change.type === type).length, 0);
  const kind = !from ? "add" : !to ? "delete" : "modify";
  return {
    path: to ?? from ?? "",
    from: to && from !== to ? from : undefined,
    kind,
    hunks,
    added: count("insert"),
    removed: count("delete"),
    raw,
  };
}

function numbered({ lines, ...range }: Patch["hunks"][number]): HunkData {
  let [before, after] = [range.oldStart, range.newStart];
  const changes = lines.flatMap((line): ChangeData[] => {
    const content = line.slice(1);
    if (line.startsWith("+")) return [{ type: "insert", isInsert: true, content, lineNumber: after++ }];
    if (line.startsWith("-")) return [{ type: "delete", isDelete: true, content, lineNumber: before++ }];
    return line.startsWith("\\")
      ? []
      : [{ type: "normal", isNormal: true, content, oldLineNumber: before++, newLineNumber: after++ }];
  });
  return {
    ...range,
    content: `@@ -${range.oldStart},${range.oldLines} +${range.newStart},${range.newLines} @@`,
    changes,
  };
}
