import type { Ask } from "@/api/types";
import { t } from "@/i18n";
import { TaskLink } from "@/task/link";
import { Link } from "@tanstack/react-router";

const few = 5;

/** The first tasks of an Ask that has several, and the way to all of them. */
export function AskTasks({ ask: { id, tasks = [], task_count: count = 0 } }: { ask: Ask }) {
  if (count < 2) return null;
  return (
    <p className="flex flex-wrap gap-x-3 gap-y-1">
      {tasks.slice(0, few).map((task) => (
        <TaskLink key={task} task={task} />
      ))}
      {count > few && <span className="text-muted">{t("and {count} more", { count: count - few })}</span>}
      <Link to="/tasks" search={{ view: "list", status: "any", ask: id }} className="link">
        {t("Show {count} task|Show all {count} tasks", { count })}
      </Link>
    </p>
  );
}
