import type { TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { Markdown } from "@/ui/markdown";
import { CircleCheck, CircleDashed } from "lucide-react";

/** The acceptance criteria, each with what its submitter says verified it. */
export function Criteria({ task }: { task: TaskDetail }) {
  if (!task.criteria) return <Markdown text={task.acceptance ?? ""} />;
  return (
    <ol className="flex flex-col gap-2.5">
      {task.criteria.map(({ text, verified, revision }, index) => (
        <li key={index} className="flex gap-2">
          {verified ? <CircleCheck className="mt-1 text-good" /> : <CircleDashed className="mt-1 text-warn" />}
          <div className="min-w-0">
            <Markdown text={text} />
            <p className="text-xs wrap-anywhere whitespace-pre-wrap text-muted">
              {verified ? t("Verified: {how}", { how: verified }) : t("Nothing says what verified this.")}
              {verified && revision !== task.revision && ` · ${t("Earlier revision")}`}
            </p>
          </div>
        </li>
      ))}
    </ol>
  );
}
