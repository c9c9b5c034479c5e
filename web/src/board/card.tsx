import { useTaskRights, type TaskRights } from "@/api/rights";
import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { statusNames } from "@/i18n/names";
import { TaskNow } from "@/task/doing";
import { FeatureMark } from "@/task/feature";
import { TaskCover } from "@/task/link";
import { movesOf } from "@/task/moves";
import { PriorityPicker, StatusPicker, Who } from "@/task/pickers";
import { Badge } from "@/ui/status";
import { draggable } from "@atlaskit/pragmatic-drag-and-drop/element/adapter";
import { clsx } from "clsx";
import { memo, useEffect, useEffectEvent, useRef, useState } from "react";

/** What a column is told of the card above it. */
export type Dragged = { task: Task; rights: TaskRights };

export const Card = memo(function Card({ task }: { task: Task }) {
  const ref = useRef<HTMLElement>(null);
  const [dragged, setDragged] = useState(false);
  const rights = useTaskRights(task);
  const movable = movesOf(task, rights).length > 0;
  const current = useEffectEvent((): Dragged => ({ task, rights }));
  useEffect(() => {
    if (!ref.current || !movable) return;
    return draggable({
      element: ref.current,
      getInitialData: () => current(),
      onDragStart: () => setDragged(true),
      onDrop: () => setDragged(false),
    });
  }, [movable]);

  return (
    <article
      ref={ref}
      aria-label={`${task.key} ${task.title}`}
      className={clsx(
        "card relative mb-1.5 flex flex-col gap-1.5 px-2.5 pt-1.5 pb-2.5 hover:border-edge",
        dragged && "opacity-40",
      )}
    >
      <div className="-mx-1 -mb-1 flex items-center text-xs text-muted">
        <StatusPicker task={task} look="icon" />
        <span className="pointer-events-none mr-auto truncate pl-0.5 tabular-nums">{task.key}</span>
        <PriorityPicker task={task} look="icon" />
        <Who task={task} />
      </div>
      <TaskCover task={task} className="line-clamp-3 wrap-anywhere" />
      <div className="flex flex-wrap gap-1 empty:hidden">
        {task.status === "rejected" && <Badge tone="bad">{statusNames.rejected}</Badge>}
        {task.draft && <Badge>{t("Draft")}</Badge>}
        <FeatureMark task={task} />
        {task.labels.slice(0, 3).map((label) => (
          <Badge key={label}>{label}</Badge>
        ))}
      </div>
      <TaskNow task={task} />
    </article>
  );
});
