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

/** Splits a diff by file. Each is parsed apart, so that a cut-off end hides nothing before it. */
export function parseChanges(diff: string): ChangedFile[] {
  return diff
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
  const parts = byPath.get(file.path);
  const sum = (side: "added" | "removed") => parts?.reduce((lines, part) => lines + part[side], 0);
  return sum("added") === file.added && sum("removed") === file.deleted ? parts : undefined;
}

export function partsByPath(diff: string) {
  const byPath = new Map<string, ChangedFile[]>();
  for (const part of parseChanges(diff)) byPath.set(part.path, [...(byPath.get(part.path) ?? []), part]);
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
