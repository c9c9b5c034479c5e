import { patiently } from "@/api/call";
import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { assign, moveTask, prioritize, updateTask } from "@/task/actions";
import { priorityOptions, statusOptions, useMemberOptions } from "@/task/pickers";
import { Button } from "@/ui/button";
import { confirmFirst, FormDialog, openDialog } from "@/ui/dialog";
import { TextField } from "@/ui/field";
import { Picker } from "@/ui/picker";
import { announce, complain } from "@/ui/toast";
import { X } from "lucide-react";

interface Props {
  tasks: Task[];
  project?: string;
  onSelectAll: () => void;
  onClear: () => void;
}

const plainMoves = statusOptions.filter((option) => ["backlog", "todo", "done", "cancelled"].includes(option.value));

export function BulkBar({ tasks, project, onSelectAll, onClear }: Props) {
  const each = (change: (task: Task) => Promise<unknown>) => changeEach(tasks, change);
  function move(status: Task["status"]) {
    const run = () => each(async (task) => task.status === status || moveTask(task, status));
    if (status !== "cancelled") return void run();
    confirmFirst(
      t("Cancel {count} task?|Cancel {count} tasks?", { count: tasks.length }),
      t("Their runs stop, and their open subtasks are cancelled too."),
      t("Cancel tasks"),
      run,
    );
  }
  function label() {
    openDialog(
      <FormDialog
        title={t("Add a label")}
        submit={t("Add")}
        onSubmit={(entries) =>
          each((task) => updateTask(task, { labels: [...new Set([...task.labels, entries.text("label")])] }))
        }
      >
        <TextField label={t("Label")} name="label" required autoFocus />
      </FormDialog>,
    );
  }
  return (
    <div
      role="group"
      aria-label={t("Selected tasks")}
      className="flex shrink-0 flex-wrap items-center justify-center gap-2 border-t bg-sunken p-2"
    >
      <span className="px-1 font-medium">{t("{count} selected", { count: tasks.length })}</span>
      <Picker label={t("Status")} options={plainMoves} onPick={move} />
      <Picker
        label={t("Priority")}
        options={priorityOptions}
        onPick={(priority) => void each((task) => prioritize(task, priority))}
      />
      <Picker
        label={t("Assignee")}
        options={useMemberOptions(project)}
        onPick={(name) => void each((task) => assign(task, name))}
      />
      <Button className="font-normal!" onClick={label}>
        {t("Label")}
      </Button>
      <Button look="ghost" onClick={onSelectAll}>
        {t("Select all")}
      </Button>
      <Button icon={X} label={t("Clear selection")} onClick={onClear} />
    </div>
  );
}

/** One refusal does not stop the rest, and each is named at the end. */
async function changeEach(tasks: Task[], change: (task: Task) => Promise<unknown>) {
  const refusals: [key: string, error: unknown][] = [];
  for (const task of tasks) {
    await patiently(() => change(task)).catch((error: unknown) => refusals.push([task.key, error]));
  }
  const count = tasks.length - refusals.length;
  if (count > 0) announce(t("{count} task changed|{count} tasks changed", { count }));
  if (refusals[0]) complain(`${refusals.map(([key]) => key).join(", ")}: ${explain(refusals[0][1])}`);
}
