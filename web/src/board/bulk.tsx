import { patiently } from "@/api/call";
import { useWorkers, type TaskAction } from "@/api/rights";
import { canWork, useMembers } from "@/api/team";
import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { statusNames } from "@/i18n/names";
import { explain } from "@/i18n/refusals";
import { assign, moveTask, prioritize, updateTask } from "@/task/actions";
import { Dependents } from "@/task/dependents";
import { priorityOptions, statusOptions, useMemberOptions } from "@/task/pickers";
import { Button } from "@/ui/button";
import { FormDialog, openDialog } from "@/ui/dialog";
import { TextField } from "@/ui/field";
import { Picker } from "@/ui/picker";
import { announce, complain } from "@/ui/toast";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { ConfirmBulk, type Effect } from "./bulk-confirm";
import { planFor, type Plan } from "./bulk-plan";

interface Props {
  count: number;
  /** Reads the selected tasks as they now are, since the list may not have loaded them all. */
  read: () => Promise<Task[]>;
  project?: string;
  onSelectAll: () => Promise<void>;
  onClear: () => void;
}

interface Change {
  action: TaskAction;
  apply: (task: Task) => Promise<unknown>;
  /** Whether a task is as wanted already. */
  settled: (task: Task) => boolean;
  /** A reason to skip a task that its rights do not show. */
  obstacle?: (task: Task) => string | undefined;
  effects?: (plan: Plan) => Effect[];
  /** Given, it always asks first. */
  warning?: (tasks: Task[]) => ReactNode;
  title?: (count: number) => string;
  verb?: string;
  onDone?: () => void;
}

const plainMoves = ["backlog", "todo", "done", "cancelled"] as const;
const moveOptions = plainMoves.flatMap((value) =>
  statusOptions.filter((option) => option.value === value).map((option) => ({ ...option, value })),
);

/** More tasks than a screen shows are never changed unasked. */
const mostUnasked = 20;

export function BulkBar({ count, read, project, onSelectAll, onClear }: Props) {
  const [members, workers] = [useMembers(), useWorkers()];
  const start = (change: Change) => read().then((tasks) => propose(tasks, change));

  const move = (status: (typeof plainMoves)[number]) =>
    start({
      action: `move_${status}`,
      apply: (task) => moveTask(task, status),
      settled: (task) => task.status === status,
      title: (count) =>
        t("Move {count} task to {status}?|Move {count} tasks to {status}?", { count, status: statusNames[status] }),
      verb: t("Move tasks"),
      // The tasks may have left the list, and must not stay selected unseen.
      onDone: onClear,
      ...(status === "done" && { effects: ({ changed, unreviewed }) => [waiving(unreviewed), stopping(changed)] }),
      ...(status === "cancelled" && {
        title: (count) => t("Cancel {count} task?|Cancel {count} tasks?", { count }),
        verb: t("Cancel tasks"),
        warning: (tasks) => (
          <>
            <p className="text-muted">{t("Their runs stop, and their open subtasks are cancelled too.")}</p>
            <Dependents tasks={tasks.map(({ key }) => key)} />
          </>
        ),
      }),
    });

  function give(name: string) {
    const member = members.find((member) => member.name === name);
    return start({
      action: "assign",
      apply: (task) => assign(task, name),
      settled: (task) => (task.assignee ?? "") === name,
      obstacle: ({ project }) =>
        member && !canWork(workers, member, project)
          ? t("{name} does not work in {project}.", { name, project })
          : undefined,
      effects: ({ changed }) =>
        name ? [starting(changed), stopping(changed.filter((task) => task.holder !== name))] : [],
    });
  }

  const rank = (priority: number) =>
    start({
      action: "edit",
      apply: (task) => prioritize(task, priority),
      settled: (task) => task.priority === priority,
    });

  const label = (name: string) =>
    start({
      action: "edit",
      apply: (task) => updateTask(task, { labels: [...task.labels, name], expect: { labels: task.labels } }),
      settled: (task) => task.labels.includes(name),
    });
  const askForLabel = () =>
    openDialog(
      <FormDialog title={t("Add a label")} submit={t("Add")} onSubmit={(entries) => label(entries.text("label"))}>
        <TextField label={t("Label")} name="label" required autoFocus />
      </FormDialog>,
    );

  return (
    <div
      role="group"
      aria-label={t("Selected tasks")}
      className="flex shrink-0 flex-wrap items-center justify-center gap-2 border-t bg-sunken p-2"
    >
      <span className="px-1 font-medium">{t("{count} selected", { count })}</span>
      <Picker label={t("Status")} options={moveOptions} onPick={(status) => void move(status).catch(complain)} />
      <Picker
        label={t("Priority")}
        options={priorityOptions}
        onPick={(priority) => void rank(priority).catch(complain)}
      />
      <Picker
        label={t("Assignee")}
        options={useMemberOptions(project)}
        onPick={(name) => void give(name).catch(complain)}
      />
      <Button className="font-normal!" onClick={askForLabel}>
        {t("Label")}
      </Button>
      <Button look="ghost" onClick={onSelectAll}>
        {t("Select all")}
      </Button>
      <Button icon={X} label={t("Clear selection")} onClick={onClear} />
    </div>
  );
}

const waiving = (tasks: Task[]): Effect => ({
  tasks,
  text: (count) =>
    t(
      "{count} task will be closed without the review or checks that it needs.|{count} tasks will be closed without the review or checks that they need.",
      { count },
    ),
});

const stopping = (tasks: Task[]): Effect => ({
  tasks: tasks.filter((task) => task.holder),
  text: (count) => t("Work on {count} task will be stopped.|Work on {count} tasks will be stopped.", { count }),
});

const starting = (tasks: Task[]): Effect => ({
  tasks: tasks.filter((task) => task.status === "backlog" && !task.draft),
  text: (count) =>
    t("{count} task will leave the backlog for To do.|{count} tasks will leave the backlog for To do.", { count }),
});

/** Makes the change at once if it does just what it says, and otherwise asks first. */
async function propose(selected: Task[], change: Change) {
  const { action, apply, settled, obstacle, warning, title = usualTitle, verb = t("Change tasks"), onDone } = change;
  const wanted = selected.filter((task) => !settled(task));
  if (wanted.length === 0) return announce(t("The selected tasks are like that already."));
  const plan = await planFor(wanted, action, obstacle);
  const effects = change.effects?.(plan).filter(({ tasks }) => tasks.length > 0) ?? [];
  const run = () => changeEach(plan.changed, apply).then(onDone);
  if (!warning && effects.length + plan.skipped.length === 0 && plan.changed.length <= mostUnasked) return run();
  openDialog(
    <ConfirmBulk title={title(plan.changed.length)} verb={verb} plan={plan} effects={effects} onConfirm={run}>
      {warning?.(plan.changed)}
    </ConfirmBulk>,
  );
}

const usualTitle = (count: number) => t("Change {count} task?|Change {count} tasks?", { count });

/** One refusal does not stop the rest, and each is named at the end. */
async function changeEach(tasks: Task[], change: (task: Task) => Promise<unknown>) {
  const refusals: [key: string, error: unknown][] = [];
  // Leaving the page would stop it halfway, with no word of which tasks have changed.
  const askFirst = (event: Event) => event.preventDefault();
  addEventListener("beforeunload", askFirst);
  for (const task of tasks) {
    await patiently(() => change(task)).catch((error: unknown) => refusals.push([task.key, error]));
  }
  removeEventListener("beforeunload", askFirst);
  const count = tasks.length - refusals.length;
  if (count > 0) announce(t("{count} task changed|{count} tasks changed", { count }));
  if (refusals[0]) complain(`${refusals.map(([key]) => key).join(", ")}: ${explain(refusals[0][1])}`);
}
