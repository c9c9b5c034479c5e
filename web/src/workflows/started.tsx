import { workflowLabel } from "@/api/limits";
import { usePages, useRead } from "@/api/query";
import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { isClosed } from "@/task/actions";
import { StatusIcon } from "@/task/icons";
import { TaskLink } from "@/task/link";
import { Button } from "@/ui/button";
import { Section } from "@/ui/page";
import { Row } from "@/ui/rows";
import { Progress } from "@/ui/status";

export function Started() {
  const roots = usePages("task.list", { label: workflowLabel, order: "updated", limit: 8 });
  if (roots.items.length === 0) return null;
  return (
    <Section
      title={t("Started")}
      actions={
        roots.hasMore && (
          <Button look="ghost" onClick={roots.loadMore}>
            {t("Show more")}
          </Button>
        )
      }
    >
      <ul className="card divide-y">
        {roots.items.map((task) => (
          <Workflow key={task.key} task={task} />
        ))}
      </ul>
    </Section>
  );
}

function Workflow({ task }: { task: Task }) {
  const steps = useRead("task.get", { task: task.key }).data?.children ?? [];
  const done = steps.filter(isClosed).length;
  const summary = t("{done} of {total}", { done, total: steps.length });
  const title = (
    <TaskLink task={task.key} className="flex items-center gap-2 hover:underline">
      <StatusIcon status={task.status} />
      {task.title}
    </TaskLink>
  );
  return (
    <Row
      title={title}
      detail={
        <span className="pl-6">
          {[task.key, steps.find((step) => !isClosed(step))?.title].filter(Boolean).join(" · ")}
        </span>
      }
    >
      <span className="shrink-0 text-xs text-muted">{summary}</span>
      <Progress label={summary} share={done / (steps.length || 1)} />
    </Row>
  );
}
