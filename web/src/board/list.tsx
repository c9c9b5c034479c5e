import { usePages } from "@/api/query";
import { useMay } from "@/api/rights";
import type { Input } from "@/api/types";
import { t } from "@/i18n";
import { TaskRow } from "@/task/row";
import { Empty, Pending } from "@/ui/status";
import { VirtualList } from "@/ui/virtual";
import { SearchX } from "lucide-react";
import { useRef, useState } from "react";
import { BulkBar } from "./bulk";

export function TaskList({ filter }: { filter: Input<"task.count"> }) {
  const tasks = usePages("task.list", { ...filter, limit: 100 }, { keep: true });
  const [chosen, setChosen] = useState(new Set<string>());
  const anchor = useRef("");
  const inBulk = useMay("task.move");
  const keys = tasks.items.map((task) => task.key);

  /** With Shift, it covers the rows since the last one that was ticked. */
  function toggle(key: string, range: boolean) {
    const ends = [keys.indexOf(key), keys.indexOf(range && keys.includes(anchor.current) ? anchor.current : key)];
    const covered = keys.slice(Math.min(...ends), Math.max(...ends) + 1);
    anchor.current = key;
    setChosen(
      new Set(chosen.has(key) ? [...chosen].filter((other) => !covered.includes(other)) : [...chosen, ...covered]),
    );
  }

  if (tasks.isPending || tasks.error) return <Pending {...tasks} />;
  if (keys.length === 0 && !tasks.hasMore)
    return <Empty icon={SearchX} title={t("No task matches")} text={t("Change or clear the filters.")} />;
  const selection = tasks.items.filter((task) => chosen.has(task.key));
  return (
    <>
      <VirtualList
        label={t("Tasks")}
        items={tasks.items}
        keyOf={(task) => task.key}
        estimate={41}
        loadMore={tasks.loadMore}
        className="[&_li]:border-b"
      >
        {(task) => (
          <TaskRow task={task}>
            {inBulk && (
              <label className="relative z-1 grid size-6 shrink-0 place-items-center">
                <input
                  type="checkbox"
                  aria-label={t("Select {task}", { task: task.key })}
                  checked={chosen.has(task.key)}
                  onChange={({ nativeEvent }) =>
                    toggle(task.key, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
                  }
                  className="size-3.5 not-checked:opacity-50"
                />
              </label>
            )}
          </TaskRow>
        )}
      </VirtualList>
      {selection.length > 0 && (
        <BulkBar
          tasks={selection}
          project={filter.project}
          onSelectAll={() => setChosen(new Set(keys))}
          onClear={() => setChosen(new Set())}
        />
      )}
    </>
  );
}
