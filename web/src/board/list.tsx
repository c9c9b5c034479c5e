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
import { allMatching } from "./bulk-plan";

export function TaskList({ filter }: { filter: Input<"task.count"> }) {
  const tasks = usePages("task.list", { ...filter, limit: 100 }, { keep: true });
  // A selection belongs to one filter, so that nothing stays selected out of sight.
  const subject = JSON.stringify(filter);
  const [selection, select] = useState({ subject, keys: new Set<string>() });
  const chosen = selection.subject === subject ? selection.keys : new Set<string>();
  const setChosen = (keys: Set<string>) => select({ subject, keys });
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

  async function readChosen() {
    const loaded = tasks.items.filter((task) => chosen.has(task.key));
    if (loaded.length === chosen.size) return loaded;
    const matching = (await allMatching(filter)).filter((task) => chosen.has(task.key));
    setChosen(new Set(matching.map((task) => task.key)));
    return matching;
  }

  if (tasks.isPending || tasks.error) return <Pending {...tasks} />;
  if (keys.length === 0 && !tasks.hasMore)
    return <Empty icon={SearchX} title={t("No task matches")} text={t("Change or clear the filters.")} />;
  return (
    <>
      <VirtualList
        label={t("Tasks")}
        items={tasks.items}
        keyOf={(task) => task.key}
        estimate={41}
        subject={tasks.isKept ? undefined : subject}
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
      {chosen.size > 0 && (
        <BulkBar
          count={chosen.size}
          read={readChosen}
          project={filter.project}
          onSelectAll={async () => setChosen(new Set((await allMatching(filter)).map((task) => task.key)))}
          onClear={() => setChosen(new Set())}
        />
      )}
    </>
  );
}
