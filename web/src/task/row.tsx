import type { Task } from "@/api/types";
import { Badge } from "@/ui/status";
import { Ago } from "@/ui/time";
import type { ReactNode } from "react";
import { t } from "@/i18n";
import { TaskNow } from "./doing";
import { FeatureMark } from "./feature";
import { TaskCover } from "./link";
import { PriorityPicker, StatusPicker, Who } from "./pickers";

export function TaskRow({ task, children }: { task: Task; children?: ReactNode }) {
  return (
    <div className="@container relative flex h-10 items-center gap-1.5 px-3 hover:bg-hover has-checked:bg-accent/5">
      {children}
      <span className="flex @max-md:hidden">
        <PriorityPicker task={task} look="icon" />
      </span>
      <span className="min-w-14 shrink-0 text-xs text-muted tabular-nums">{task.key}</span>
      <StatusPicker task={task} look="icon" />
      <TaskCover task={task} className="mr-auto min-w-0 truncate" />
      {task.draft && <Badge>{t("Draft")}</Badge>}
      <FeatureMark task={task} />
      <span className="mx-2 flex max-w-[30%] shrink-0 @max-xl:hidden">
        <TaskNow task={task} />
      </span>
      <span className="flex gap-1 @max-3xl:hidden">
        {task.labels.slice(0, 2).map((label) => (
          <Badge key={label}>{label}</Badge>
        ))}
      </span>
      <Who task={task} />
      <span className="flex w-22 shrink-0 justify-end @max-3xl:hidden">
        <Ago time={task.updated_at} />
      </span>
    </div>
  );
}
