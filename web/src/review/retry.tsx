import { call } from "@/api/call";
import { useTaskRights } from "@/api/rights";
import type { Schemas, TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { confirmFirst } from "@/ui/dialog";
import { RotateCw } from "lucide-react";

type Check = Schemas["Check"];

/** Whether a check that has failed is wanted again. */
export const isRepeating = (task: TaskDetail, check: Check) =>
  check.state === "fail" && task.waiting_for.some((wait) => wait.code === "check" && wait.subject === check.name);

export function RetryCheck({ task, check }: { task: TaskDetail; check: Check }) {
  if (!useTaskRights(task).may("retry_check") || check.state === "pass" || isRepeating(task, check)) return null;
  const retry = () => call("check.retry", { task: task.key, name: check.name });
  const confirm = (name: string) =>
    confirmFirst(
      t("Run the check {name} again?", { name: check.name }),
      t("{name} is already reworking this task. That run is stopped, and goes on only if the check fails again.", {
        name,
      }),
      t("Run again"),
      retry,
    );
  return (
    <Button icon={RotateCw} onClick={() => (task.holder ? confirm(task.holder) : retry())}>
      {t("Run again")}
    </Button>
  );
}
