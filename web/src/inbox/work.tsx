import { useRead } from "@/api/query";
import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { Verdict } from "@/review/record";
import { TaskLink } from "@/task/link";
import { NextStep } from "@/task/next-step";
import { buttonClass } from "@/ui/button";

/** A task that is the reader's to do: one that they were given, or one that came back, with the reason. */
export function OwnWork({ task }: { task: Task }) {
  const rejected = task.status === "rejected";
  const reviews = useRead("task.get", { task: task.key }, { enabled: rejected }).data?.reviews;
  const reason = rejected && reviews?.findLast((review) => review.verdict === "reject");
  return (
    <>
      {reason && (
        <ul className="rounded-lg border">
          <Verdict review={reason} current />
        </ul>
      )}
      <div className="flex flex-wrap items-center gap-2">
        <p className="mr-auto">
          {rejected
            ? t("Your work came back. Take the task again to mend it.")
            : t("It is assigned to you, and can start.")}
        </p>
        <TaskLink task={task.key} className={buttonClass()}>
          {t("Open {task}", { task: task.key })}
        </TaskLink>
        <NextStep task={task} />
      </div>
    </>
  );
}
