import { maxCount } from "@/api/limits";
import { usePages } from "@/api/query";
import { useMayIn, whyNot } from "@/api/rights";
import type { Input, Status } from "@/api/types";
import { t } from "@/i18n";
import { statusNames } from "@/i18n/names";
import { useMove } from "@/task/actions";
import { StatusIcon } from "@/task/icons";
import { actionOf } from "@/task/moves";
import { Button } from "@/ui/button";
import { Pending } from "@/ui/status";
import { complain } from "@/ui/toast";
import { VirtualList } from "@/ui/virtual";
import { dropTargetForElements } from "@atlaskit/pragmatic-drag-and-drop/element/adapter";
import { clsx } from "clsx";
import { Plus, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { Card, type Dragged } from "./card";
import { QuickAdd, UnsentTitles } from "./quick-add";

type Filter = Input<"task.count">;

const tints: Partial<Record<Status, string>> = {
  in_progress: "bg-[#d99a0b]/5",
  in_review: "bg-[#25a565]/5",
  done: "bg-[#686be6]/5",
};

/** Rework shares a column with To do: both wait to be taken. Cancelled tasks are in the list view. */
const columns: [Status, ...Status[]][] = [["backlog"], ["todo", "rejected"], ["in_progress"], ["in_review"], ["done"]];

export function Board({ filter, counts }: { filter: Filter; counts?: Record<string, number> }) {
  return (
    <div className="flex min-h-0 flex-1 snap-x scroll-px-3 gap-2 overflow-x-auto p-3 max-md:snap-mandatory">
      {columns.map((held) => (
        <Column
          key={held[0]}
          status={held[0]}
          filter={{ ...filter, status: held }}
          count={counts && held.reduce((sum, status) => sum + (counts[status] ?? 0), 0)}
        />
      ))}
    </div>
  );
}

function Column({ status, filter, count }: { status: Status; filter: Filter; count?: number }) {
  const tasks = usePages("task.list", { ...filter, order: status === "done" ? "updated" : "priority" }, { keep: true });
  const [adding, setAdding] = useState(false);
  const mayAdd = useMayIn(filter.project, status === "todo" ? "create_ready_task" : "create_task");
  const { ref, over } = useDrop(status, filter.status);
  const name = statusNames[status];
  const fresh = status === "backlog" || status === "todo" ? status : undefined;
  return (
    <section
      ref={ref}
      aria-label={name}
      className={clsx(
        "flex min-w-[80vw] flex-1 snap-start flex-col rounded-lg sm:max-w-96 sm:min-w-46",
        over ? "bg-accent/10 ring-1 ring-accent/50" : (tints[status] ?? "bg-sunken"),
      )}
    >
      <div className="flex h-10 shrink-0 items-center gap-2 pr-1 pl-3">
        <StatusIcon status={status} />
        <h2 className="font-medium">{name}</h2>
        <span className="mr-auto text-muted tabular-nums">
          {count !== undefined && count >= maxCount ? `${maxCount - 1}+` : count}
        </span>
        {fresh && mayAdd && filter.project && (
          <Button
            icon={adding ? X : Plus}
            aria-expanded={adding}
            label={t("Add to {column}", { column: name })}
            onClick={() => setAdding(!adding)}
          />
        )}
      </div>
      {adding && fresh && filter.project && (
        <QuickAdd project={filter.project} status={fresh} label={filter.label} onClose={() => setAdding(false)} />
      )}
      {fresh && filter.project && <UnsentTitles project={filter.project} status={fresh} />}
      {tasks.error && <Pending {...tasks} />}
      <VirtualList
        label={name}
        items={tasks.items}
        keyOf={(task) => task.key}
        estimate={92}
        subject={tasks.isKept ? undefined : JSON.stringify(filter)}
        loadMore={tasks.loadMore}
        className="px-1.5"
      >
        {(task) => <Card task={task} />}
      </VirtualList>
    </section>
  );
}

function useDrop(status: Status, held: Status[] = []) {
  const ref = useRef<HTMLElement>(null);
  const [over, setOver] = useState(false);
  const move = useMove();
  const comesFromElsewhere = useEffectEvent(({ task }: Dragged) => !held.includes(task.status));
  const enter = useEffectEvent(({ task, rights }: Dragged) => setOver(rights.may(actionOf(task, status, rights))));
  const drop = useEffectEvent(async ({ task, rights }: Dragged) => {
    setOver(false);
    const action = actionOf(task, status, rights);
    const why = !rights.may(action) && (await whyNot(task.key, action));
    if (why) complain(why);
    else await move(task, status);
  });
  useEffect(() => {
    if (!ref.current) return;
    return dropTargetForElements({
      element: ref.current,
      canDrop: ({ source }) => comesFromElsewhere(source.data as Dragged),
      onDragEnter: ({ source }) => enter(source.data as Dragged),
      onDragLeave: () => setOver(false),
      onDrop: ({ source }) => void drop(source.data as Dragged).catch(complain),
    });
  }, []);
  return { ref, over };
}
