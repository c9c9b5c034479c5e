import type { LineComment, TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { own, useOwn } from "@/store";

/** What a reviewer has written about one revision, and not sent yet. */
export interface Notes {
  revision: string;
  /** See workOf. */
  work?: string;
  comment: string;
  lines: LineComment[];
}

export const notesDraft = (task: TaskDetail) => `verdict.${task.key}`;

/** Tells one submission from the next. New criteria make a new revision of the same work, to which the notes still apply. */
function workOf({ mr, submitted, result, reviews }: TaskDetail) {
  const rejections = reviews.filter((review) => review.verdict === "reject").length;
  return JSON.stringify([mr?.head, submitted.map((file) => file.id), result, rejections]);
}

/** The reader's notes for a verdict on this revision, and those on other work, which no verdict takes along. */
export function useNotes(task: TaskDetail, revision: string) {
  const [all = []] = useOwn<Notes[]>(notesDraft(task));
  const work = revision === task.revision ? workOf(task) : undefined;
  const among = (all: Notes[]) =>
    all.find((notes) => notes.revision === revision) ?? all.find((notes) => work && notes.work === work);
  const blank: Notes = { revision, comment: "", lines: [] };

  function change(update: (all: Notes[]) => Notes[]) {
    const source = own<Notes[]>(notesDraft(task));
    const rest = update(source.get() ?? []).filter((notes) => notes.comment || notes.lines.length > 0);
    source.set(rest.length > 0 ? rest : undefined);
  }

  return {
    all,
    notes: among(all) ?? blank,
    write: (next: Partial<Notes>) =>
      change((all) => {
        const old = among(all) ?? blank;
        return [...all.filter((notes) => notes !== old), { ...old, revision, work: work ?? old.work, ...next }];
      }),
    drop: (gone: Notes) => change((all) => all.filter((notes) => notes.revision !== gone.revision)),
  };
}

export const written = (notes: Pick<Notes, "lines">) => notes.lines.filter((line) => line.text.trim());

/** The notes as one text, for where they cannot point at lines. */
export const asText = (notes: Pick<Notes, "comment" | "lines">) =>
  [
    notes.comment.trim(),
    ...written(notes).map(({ path, line, old, text }) =>
      [`\`${path}:${line}\``, old && t("(deleted line)"), text.trim()].filter(Boolean).join(" "),
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
