import { call } from "@/api/call";
import type { Task, TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { StatusIcon } from "@/task/icons";
import { TaskLink } from "@/task/link";
import { Diagram } from "@/ui/diagram";
import { Section } from "@/ui/page";
import { useQueries } from "@tanstack/react-query";
import { clsx } from "clsx";

const mostRead = 30;

/** The order of a task's dependencies and subtasks. An arrow points at what comes later. */
export function TaskGraph({ task }: { task: TaskDetail }) {
  const family: Task[] = task.depends_on.length > 0 ? [task, ...task.children] : task.children;
  const others = [...new Set(family.flatMap((member) => member.depends_on))].filter(
    (key) => !family.some((member) => member.key === key),
  );
  const reads = useQueries({
    queries: others
      .slice(0, mostRead)
      .map((key) => ({ queryKey: ["task.get", { task: key }], queryFn: () => call("task.get", { task: key }) })),
  });
  const known = new Map([...family, ...reads.flatMap((read) => read.data ?? [])].map((task) => [task.key, task]));
  const nodes = [...others, ...family.map((member) => member.key)].map((id) => {
    const node = known.get(id);
    const opens = node?.parent === task.key && node.depends_on.length === 0;
    return { id, needs: opens ? [task.key] : (node?.depends_on ?? []) };
  });
  return (
    <Section title={t("Dependencies")}>
      <Diagram nodes={nodes}>
        {(key) => (
          <TaskLink
            task={key}
            className={clsx(
              "card flex size-full flex-col justify-center px-2.5 hover:border-edge",
              key === task.key && "border-accent!",
            )}
          >
            <span className="flex items-center gap-1.5 text-xs text-muted">
              <StatusIcon status={known.get(key)?.status ?? "backlog"} />
              {key}
            </span>
            <span className="truncate font-medium">{known.get(key)?.title}</span>
          </TaskLink>
        )}
      </Diagram>
    </Section>
  );
}
