import { call } from "@/api/call";
import { useAnswer } from "@/api/query";
import type { DiffFile, LineComment } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Markdown } from "@/ui/markdown";
import { Note, Pending } from "@/ui/status";
import { clsx } from "clsx";
import { ChevronRight, Plus, Trash2 } from "lucide-react";
import { Fragment, useMemo, useState, type ReactNode } from "react";
import {
  computeNewLineNumber,
  Decoration,
  Diff,
  getChangeKey,
  Hunk,
  type ChangeData,
  type GutterOptions,
} from "react-diff-view";
import { FileHead } from "./file-head";
import { highlight } from "./highlight";
import { parseChanges, type ChangedFile } from "./parse";

export type Line = Pick<LineComment, "line" | "old">;

export const sameLine = (a: Line, b: Line) => a.line === b.line && !a.old === !b.old;

const lineOf = (change: ChangeData): Line =>
  change.type === "delete" ? { line: change.lineNumber, old: true } : { line: computeNewLineNumber(change) };

interface Comments {
  given: (LineComment & { member: string })[];
  drafts: LineComment[];
  /** Sets the reader's comment on a line, or with no text removes it. */
  onDraft?: (line: Line, text?: string) => void;
  /** Whether the diff's old side is the base, whose line numbers a comment on a deleted line gives. */
  fromBase: boolean;
}

/** The diff that a file belongs to. */
interface Source {
  task: string;
  revision: string;
  since?: string;
}

interface Props extends Comments {
  file: DiffFile;
  /** Missing if the whole diff had no room for the file, which is then read when it is opened. */
  parts?: ChangedFile[];
  source: Source;
  folded: boolean;
}

const longFile = 800;

export function FileChange({ file, parts, source, folded, ...comments }: Props) {
  const remarked = comments.given.length + comments.drafts.length > 0;
  const [open, setOpen] = useState(
    remarked || (!folded && !!parts && !file.generated && file.added + file.deleted < longFile),
  );
  return (
    <section aria-label={file.path} className="overflow-clip rounded-lg border">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="sticky top-0 z-2 flex min-h-9 w-full items-center gap-2 bg-sunken px-3 py-1 text-left -outline-offset-2 aria-expanded:border-b"
      >
        <ChevronRight className={clsx("size-3.5 shrink-0 text-muted", open && "rotate-90")} />
        <FileHead file={file} />
      </button>
      {open &&
        (parts ? <Parts parts={parts} {...comments} /> : <ReadAlone path={file.path} {...source} {...comments} />)}
    </section>
  );
}

function ReadAlone({ path, task, revision, since, ...comments }: { path: string } & Source & Comments) {
  const input = { task, since, path };
  const read = useAnswer({ queryKey: ["mr.diff", input, revision], queryFn: () => call("mr.diff", input) });
  const parts = useMemo(() => parseChanges(read.data?.diff ?? ""), [read.data]);
  if (!read.data) return <Pending {...read} />;
  if (read.data.revision !== revision)
    return <Note tone="warn">{t("A newer revision was submitted while you were reading.")}</Note>;
  return (
    <>
      {read.data.truncated && (
        <Note tone="warn">{t("This change is too large to show whole. Read the rest in the repository.")}</Note>
      )}
      <Parts parts={parts} {...comments} />
    </>
  );
}

/** A table with more rows than this would stall the page. */
const mostDrawn = 5000;

function Parts({ parts, ...comments }: { parts: ChangedFile[] } & Comments) {
  return parts.map((part, index) =>
    part.hunks.length > 0 && part.added + part.removed <= mostDrawn ? (
      <Lines key={index} file={part} {...comments} />
    ) : (
      <pre key={index} className="output rounded-none border-0 text-muted">
        {part.raw}
      </pre>
    ),
  );
}

function Lines({ file, given, drafts, onDraft, fromBase }: { file: ChangedFile } & Comments) {
  const tokens = useMemo(() => (file.raw.length < 200_000 ? highlight(file.path, file.hunks) : undefined), [file]);
  const widgets: Record<string, ReactNode> = {};
  for (const change of file.hunks.flatMap((hunk) => hunk.changes)) {
    const line = lineOf(change);
    if (line.old && !fromBase) continue;
    const draft = drafts.find((draft) => sameLine(draft, line));
    const remarks = given.filter((remark) => sameLine(remark, line));
    if (!draft && remarks.length === 0) continue;
    widgets[getChangeKey(change)] = (
      <div className="flex flex-col gap-2 border-y bg-sunken p-2.5 font-sans text-sm">
        {remarks.map((remark, index) => (
          <div key={index} className="card px-3 py-2">
            <span className="font-semibold">{remark.member}</span>
            <Markdown text={remark.text} />
          </div>
        ))}
        {draft && (
          <div className="flex items-start gap-1">
            <textarea
              autoFocus={!draft.text}
              aria-label={t(line.old ? "Your comment on deleted line {line}" : "Your comment on line {line}", {
                line: line.line,
              })}
              placeholder={t("It is sent with your verdict.")}
              value={draft.text}
              readOnly={!onDraft}
              onChange={(event) => onDraft?.(line, event.target.value)}
              className="control field-sizing-content min-h-14 resize-none"
            />
            {onDraft && <Button icon={Trash2} label={t("Remove comment")} onClick={() => onDraft(line)} />}
          </div>
        )}
      </div>
    );
  }

  function gutter({ change, side, renderDefault }: GutterOptions) {
    const line = lineOf(change);
    if (side !== (line.old ? "old" : "new") || (line.old && !fromBase) || !onDraft)
      return <span className="block px-2">{renderDefault()}</span>;
    return (
      <button
        type="button"
        aria-label={t(line.old ? "Comment on deleted line {line}" : "Comment on line {line}", { line: line.line })}
        onClick={() => onDraft(line, drafts.find((draft) => sameLine(draft, line))?.text ?? "")}
        className="relative block w-full px-2 text-right -outline-offset-2"
      >
        {line.line}
        <Plus className="absolute top-1 -right-2 hidden rounded bg-brand p-0.5 text-white [tr:hover_&]:block" />
      </button>
    );
  }

  return (
    <Diff
      viewType="unified"
      diffType={file.kind}
      hunks={file.hunks}
      tokens={tokens}
      widgets={widgets}
      renderGutter={gutter}
    >
      {(hunks) =>
        hunks.map((hunk, index) => (
          <Fragment key={hunk.content}>
            {index > 0 && (
              <Decoration>
                <p className="bg-accent/5 px-3 leading-6 text-muted">{hunk.content}</p>
              </Decoration>
            )}
            <Hunk hunk={hunk} />
          </Fragment>
        ))
      }
    </Diff>
  );
}
