import { call } from "@/api/call";
import { useAnswer } from "@/api/query";
import type { TaskDetail } from "@/api/types";
import { Attachments } from "@/files/attachments";
import { t } from "@/i18n";
import { Segments } from "@/ui/field";
import { Section } from "@/ui/page";
import { Pending } from "@/ui/status";
import { useMemo, useState } from "react";
import { FileChange, sameLine } from "./file-change";
import { useNotes } from "./notes";
import { partsByPath, wholeParts } from "./parse";

/** The diff of one revision, which no event refreshes, since a revision's change stays the same. */
export function useChanges(task: TaskDetail, revision: string, since?: string) {
  const input = { task: task.key, since };
  // A revision in review may have no commits although an earlier one had, and the tracker may have yet to read them.
  const hasCommits = !!task.mr?.base && (task.mr.state === "open" || task.status !== "in_review");
  return useAnswer({
    queryKey: ["mr.diff", input, revision],
    queryFn: () => call("mr.diff", input),
    enabled: hasCommits || task.submitted.length > 0,
  });
}

interface Props {
  task: TaskDetail;
  revision: string;
  /** The revision that the reader last judged. */
  since?: string;
  commentable: boolean;
}

/** Files past this many start folded, so that a huge change opens quickly. */
const mostUnfolded = 25;

export function Changes({ task, revision, since, commentable }: Props) {
  const [scope, setScope] = useState<"all" | "since">("all");
  const source = { task: task.key, revision, since: scope === "since" ? since : undefined };
  const changes = useChanges(task, revision, source.since);
  const { notes, write } = useNotes(task, revision);
  const drafts = notes.lines;
  // Thousands of generated files must not bury the few that somebody wrote.
  const files = (changes.data?.files ?? []).toSorted((a, b) => Number(!!a.generated) - Number(!!b.generated));
  const parts = useMemo(() => partsByPath(changes.data?.diff ?? ""), [changes.data]);
  if (!changes.isEnabled) return null;

  const given = task.reviews
    .filter((review) => review.revision === revision)
    .flatMap(({ member, lines }) => lines.map((line) => ({ ...line, member })));
  const scopes = [
    { value: "all", label: t("All") },
    { value: "since", label: t("Since my review") },
  ] as const;
  return (
    <Section
      title={t("Changes")}
      text={changes.data && t("{count} file|{count} files", { count: files.length })}
      actions={since && <Segments label={t("Show")} options={scopes} value={scope} onChange={setScope} />}
    >
      <Attachments files={task.submitted} />
      {!changes.data && <Pending {...changes} />}
      {files.map((file, index) => (
        <FileChange
          key={`${scope} ${file.path}`}
          file={file}
          parts={wholeParts(parts, file)}
          source={source}
          fromBase={!source.since}
          folded={index >= mostUnfolded}
          given={given.filter((line) => line.path === file.path)}
          drafts={drafts.filter((line) => line.path === file.path)}
          onDraft={
            commentable
              ? (line, text) =>
                  write({
                    lines: [
                      ...drafts.filter((draft) => draft.path !== file.path || !sameLine(draft, line)),
                      ...(text === undefined ? [] : [{ path: file.path, ...line, text }]),
                    ],
                  })
              : undefined
          }
        />
      ))}
    </Section>
  );
}
