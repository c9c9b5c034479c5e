import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { Tick } from "@/ui/field";
import { Badge } from "@/ui/status";
import { GitBranch } from "lucide-react";
import type { ComponentProps } from "react";

export function FeatureMark({ task }: { task: Task }) {
  if (!task.feature) return null;
  return (
    <Badge tone="accent">
      <GitBranch className="size-3" />
      {t("Feature")}
    </Badge>
  );
}

/** The form's entry `feature`. */
export function FeatureTick(props: Omit<ComponentProps<typeof Tick>, "label">) {
  return (
    <Tick
      name="feature"
      label={t("Feature")}
      hint={t("Its subtasks merge into a branch of its own, and you approve the whole once.")}
      {...props}
    />
  );
}
