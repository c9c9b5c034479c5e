import { useRead } from "@/api/query";
import type { Task, TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { TaskLink } from "@/task/link";
import { Markdown } from "@/ui/markdown";
import { Section } from "@/ui/page";
import { Badge } from "@/ui/status";

/** The drafts that approving this revision would release. */
export function Plan({ task }: { task: TaskDetail }) {
  const drafts = task.children.filter((child) => child.draft);
  if (drafts.length === 0) return null;
  return (
    <Section
      title={t("Plan")}
      text={t("Approving releases exactly this task.|Approving releases exactly these {count} tasks.", {
        count: drafts.length,
      })}
    >
      <ol className="card divide-y">
        {drafts.map((draft) => (
          <Step key={draft.key} draft={draft} />
        ))}
      </ol>
    </Section>
  );
}

function Step({ draft }: { draft: Task }) {
  const detail = useRead("task.get", { task: draft.key }).data;
  return (
    <li className="flex flex-col gap-1.5 p-3">
      <div className="flex flex-wrap items-center gap-2">
        <TaskLink task={draft.key} className="text-xs text-muted hover:underline" />
        <span className="mr-auto font-medium wrap-anywhere">{draft.title}</span>
        {draft.profile && <Badge>{t("Profile: {name}", { name: draft.profile })}</Badge>}
        {draft.assignee && <Badge>@{draft.assignee}</Badge>}
        {draft.depends_on.length > 0 && <Badge>{t("After {tasks}", { tasks: draft.depends_on.join(", ") })}</Badge>}
      </div>
      {detail?.description && <Markdown text={detail.description} />}
      {detail?.acceptance && <Markdown text={`**${t("Acceptance criteria")}**\n${detail.acceptance}`} />}
    </li>
  );
}
