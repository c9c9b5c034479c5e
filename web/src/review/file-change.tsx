import type { LineComment } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Markdown } from "@/ui/markdown";
import { Badge } from "@/ui/status";
import { clsx } from "clsx";
import { ChevronRight, Plus, Trash2 } from "lucide-react";
import { Fragment, useMemo, useState, type ReactNode } from "react";
import { computeNewLineNumber, Decoration, Diff, getChangeKey, Hunk, type GutterOptions } from "react-diff-view";
import { highlight } from "./highlight";
import type { ChangedFile } from "./parse";

interface Props {
  file: ChangedFile;
  folded: boolean;
  given: (LineComment & { member: string })[];
  drafts: LineComment[];
  /** Sets the reader's comment on a line, or with no text removes it. */
  onDraft?: (line: number, text?: string) => void;
}

const longFile = 800;

export function FileChange({ folded, ...props }: Props) {
  const { file } = props;
  const [open, setOpen] = useState(!folded && file.added + file.removed < longFile);
  return (
    <section aria-label={file.path} className="overflow-clip rounded-lg border">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="sticky top-0 z-2 flex min-h-9 w-full items-center gap-2 bg-sunken px-3 py-1 text-left -outline-offset-2 aria-expanded:border-b"
      >
        <ChevronRight className={clsx("size-3.5 text-muted", open && "rotate-90")} />
        <span className="mr-auto font-mono text-xs font-medium wrap-anywhere">
          {file.from ? `${file.from} → ${file.path}` : file.path}
        </span>
        {file.kind === "add" && <Badge tone="good">{t("New#file")}</Badge>}
        {file.kind === "delete" && <Badge tone="bad">{t("Deleted")}</Badge>}
        <span className="font-mono text-xs text-good">+{file.added}</span>
        <span className="font-mono text-xs text-bad">−{file.removed}</span>
      </button>
      {open &&
        (file.hunks.length > 0 ? (
          <Lines {...props} />
        ) : (
          <pre className="output rounded-none border-0 text-muted">{file.raw}</pre>
        ))}
    </section>
  );
}

function Lines({ file, given, drafts, onDraft }: Omit<Props, "folded">) {
  const tokens = useMemo(() => (file.raw.length < 200_000 ? highlight(file.path, file.hunks) : undefined), [file]);
  const widgets: Record<string, ReactNode> = {};
  for (const change of file.hunks.flatMap((hunk) => hunk.changes)) {
    const line = computeNewLineNumber(change);
    const draft = onDraft && drafts.find((draft) => draft.line === line);
    const remarks = given.filter((remark) => remark.line === line);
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
              aria-label={t("Your comment on line {line}", { line })}
              placeholder={t("It is sent with your verdict.")}
              value={draft.text}
              onChange={(event) => onDraft(line, event.target.value)}
              className="control field-sizing-content min-h-14 resize-none"
            />
            <Button icon={Trash2} label={t("Remove comment")} onClick={() => onDraft(line)} />
          </div>
        )}
      </div>
    );
  }

  function gutter({ change, side, renderDefault }: GutterOptions) {
    const line = computeNewLineNumber(change);
    if (side === "old" || line < 0 || !onDraft) return <span className="block px-2">{renderDefault()}</span>;
    return (
      <button
        type="button"
        aria-label={t("Comment on line {line}", { line })}
        onClick={() => onDraft(line, drafts.find((draft) => draft.line === line)?.text ?? "")}
        className="relative block w-full px-2 text-right -outline-offset-2"
      >
        {line}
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
