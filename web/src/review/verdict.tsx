import { call } from "@/api/call";
import { useTaskRights } from "@/api/rights";
import type { TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { showTask } from "@/live/tasks";
import { Button } from "@/ui/button";
import { announce } from "@/ui/toast";
import { Check, Undo2 } from "lucide-react";
import { useRef } from "react";
import { notesDraft, useNotes, written } from "./notes";
import { UnsentNotes } from "./unsent";

interface Props {
  task: TaskDetail;
  /** The revision on screen, which is what the verdict is given on. */
  revision: string;
  disabled?: boolean;
  onDone?: () => unknown;
}

export function VerdictForm({ task, revision, disabled, onDone }: Props) {
  const { notes, write, drop } = useNotes(task, revision);
  const [comment, lines] = [notes.comment, written(notes)];
  const { known, may } = useTaskRights(task);
  const field = useRef<HTMLTextAreaElement>(null);

  async function give(verdict: "approve" | "reject") {
    if (verdict === "reject" && !comment.trim() && lines.length === 0) {
      field.current?.focus();
      throw new Error(t("Say what should change, so that the author can mend it."));
    }
    showTask(await call("task.review", { task: task.key, revision, verdict, comment, lines }, notesDraft(task)));
    drop(notes);
    announce(
      verdict === "approve"
        ? t("You approved {task}", { task: task.key })
        : t("{task} went back to its author", { task: task.key }),
    );
    await onDone?.();
  }

  return (
    <div className="flex flex-wrap items-end justify-end gap-2">
      <div className="flex w-full flex-col gap-2 empty:hidden">
        <UnsentNotes task={task} judging={revision} />
      </div>
      <textarea
        ref={field}
        rows={1}
        aria-label={t("Review comment")}
        placeholder={t("Comment for the author…")}
        value={comment}
        onChange={(event) => write({ comment: event.target.value })}
        className="control field-sizing-content max-h-40 min-h-7.5 flex-1 basis-64 resize-none"
      />
      {lines.length > 0 && (
        <span className="self-center text-xs text-muted">
          {t("{count} line comment|{count} line comments", { count: lines.length })}
        </span>
      )}
      <Button icon={Undo2} disabled={disabled || !may("reject")} onClick={() => give("reject")}>
        {t("Request changes")}
      </Button>
      {known && may("reject") && !may("approve") ? (
        <span className="self-center text-xs text-muted">{t("You worked on this, so somebody else approves it.")}</span>
      ) : (
        <Button icon={Check} look="primary" disabled={disabled || !may("approve")} onClick={() => give("approve")}>
          {t("Approve")}
        </Button>
      )}
    </div>
  );
}
