import { call } from "@/api/call";
import { useMayTalk } from "@/api/rights";
import { useMe } from "@/api/team";
import type { TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Note } from "@/ui/status";
import { announce } from "@/ui/toast";
import { asText, notesDraft, useNotes, written, type Notes } from "./notes";

interface Props {
  task: TaskDetail;
  /** The revision on which the reader can give a verdict right here, if any. */
  judging?: string;
}

/** Review comments that were overtaken, by another's verdict or by new work. They wait until their author says where they go. */
export function UnsentNotes({ task, judging }: Props) {
  const { all, notes: current, write, drop } = useNotes(task, judging ?? task.revision ?? "");
  const me = useMe().name;
  const mayTalk = useMayTalk(task.project);
  // A verdict whose answer was lost did arrive.
  const arrived = (notes: Notes) =>
    task.reviews.some(
      (review) => review.member === me && review.revision === notes.revision && asText(review) === asText(notes),
    );
  const usable = (notes: Notes) => notes === current && task.status === "in_review";

  async function post(notes: Notes) {
    await call("chat.send", { task: task.key, text: asText(notes) }, notesDraft(task));
    drop(notes);
    announce(t("Your comments are in the thread of {task}", { task: task.key }));
  }
  function adopt(notes: Notes) {
    write({ comment: [current.comment, asText(notes)].filter(Boolean).join("\n\n") });
    drop(notes);
  }

  return all
    .filter((notes) => (notes.comment.trim() || written(notes).length > 0) && !usable(notes) && !arrived(notes))
    .map((notes) => (
      <Note key={notes.revision} tone="warn">
        <section aria-label={t("Unsent review comments")} className="flex flex-col gap-2">
          <p>{t("The task moved on before you sent these comments. No verdict takes them along by itself.")}</p>
          <pre tabIndex={0} className="output max-h-32 overflow-y-auto text-ink">
            {asText(notes)}
          </pre>
          <div className="flex flex-wrap gap-2 text-ink">
            {judging && <Button onClick={() => adopt(notes)}>{t("Add to my comment")}</Button>}
            {mayTalk && <Button onClick={() => post(notes)}>{t("Post in the thread")}</Button>}
            <Button look="ghost" onClick={() => drop(notes)}>
              {t("Discard my draft")}
            </Button>
          </div>
        </section>
      </Note>
    ));
}
