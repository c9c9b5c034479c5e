import { useMe } from "@/api/team";
import type { TaskDetail } from "@/api/types";
import { Overtaken } from "@/edit/overtaken";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { asText, notesDraft, useNotes, type Notes } from "./notes";

interface Props {
  task: TaskDetail;
  /** The revision on which the reader can give a verdict right here, if any. */
  judging?: string;
}

/** Review comments that were overtaken, by another's verdict or by new work. */
export function UnsentNotes({ task, judging }: Props) {
  const { all, notes: current, write, drop } = useNotes(task, judging ?? task.revision ?? "");
  const me = useMe().name;
  // A verdict whose answer was lost did arrive.
  const arrived = (notes: Notes) =>
    task.reviews.some(
      (review) => review.member === me && review.revision === notes.revision && asText(review) === asText(notes),
    );
  const usable = (notes: Notes) => notes === current && task.status === "in_review";

  function adopt(notes: Notes) {
    write({ comment: [current.comment, asText(notes)].filter(Boolean).join("\n\n") });
    drop(notes);
  }

  return all
    .filter((notes) => asText(notes) && !usable(notes) && !arrived(notes))
    .map((notes) => (
      <Overtaken
        key={notes.revision}
        label={t("Unsent review comments")}
        why={t("The task moved on before you sent these comments. No verdict takes them along by itself.")}
        text={asText(notes)}
        draft={notesDraft(task)}
        room={{ project: task.project, task: task.key }}
        onGone={() => drop(notes)}
      >
        {judging && <Button onClick={() => adopt(notes)}>{t("Add to my comment")}</Button>}
      </Overtaken>
    ));
}
