import { call } from "@/api/call";
import { useMe } from "@/api/team";
import type { Input, Status, Task } from "@/api/types";
import { t } from "@/i18n";
import { whileWriting } from "@/live/refresh";
import { showTask } from "@/live/tasks";
import { confirmFirst, openDialog } from "@/ui/dialog";
import { useNavigate } from "@tanstack/react-router";
import { ConfirmCancel } from "./dependents";
import { Submit } from "./submit";

type Change = Omit<Input<"task.update">, "task">;

export const isClosed = (task: Pick<Task, "status">) => task.status === "done" || task.status === "cancelled";

/** Shows a change at once, and takes it back if the server refuses. */
async function optimistically(task: Task, guess: Partial<Task>, send: () => Promise<Task | undefined>) {
  showTask({ ...task, ...guess, updated_at: new Date().toISOString() });
  try {
    showTask((await whileWriting(send())) ?? task);
  } catch (error) {
    showTask(task);
    throw error;
  }
}

export async function updateTask(task: Task, change: Change) {
  showTask(await call("task.update", { task: task.key, ...change }));
}

export function prioritize(task: Task, priority: number) {
  return optimistically(task, { priority }, () =>
    call("task.update", { task: task.key, priority, expect: { priority: task.priority } }),
  );
}

/** An empty name lets anyone take the task. */
export function assign(task: Task, name: string) {
  return optimistically(task, { assignee: name || undefined }, () =>
    call("task.assign", { task: task.key, assignee: name || null, expect: { assignee: task.assignee ?? null } }),
  );
}

export function moveTask(task: Task, status: Status) {
  return optimistically(task, { status, waiting_for: [] }, () =>
    call("task.move", { task: task.key, status, expect: { status: task.status } }),
  );
}

/** Returns what a move to a status means: a take, a submission, a release, a verdict or a plain move. */
export function useMove() {
  const me = useMe().name;
  const navigate = useNavigate();
  return async (task: Task, status: Status) => {
    if (status === task.status) return;
    if (status === "in_progress") return take(task, me);
    if (status === "in_review") return openDialog(<Submit task={task} run={await workRun(task)} />);
    if (task.status === "in_review" && (status === "done" || status === "rejected")) {
      return navigate({ to: "/tasks/$task/review", params: { task: task.key } });
    }
    if (status === "todo" && task.holder === me) {
      return optimistically(task, { status, holder: undefined }, async () =>
        call("task.release", { run: (await workRun(task)).id }),
      );
    }
    if (status === "cancelled") {
      return openDialog(<ConfirmCancel task={task.key} onConfirm={() => moveTask(task, status)} />);
    }
    if (status === "done") return close(task, me);
    return moveTask(task, status);
  };
}

/** Asks first if Done would do more than it says. The policy is read now, since the task's version does not follow it. */
async function close(task: Task, me: string) {
  const { key, holder } = task;
  const waives = (await call("rights.check", { tasks: [key] })).tasks[key]?.done_waives;
  const consequences = [
    holder &&
      holder !== me &&
      t("{name} is working on it. That run stops, and its work is not reviewed.", { name: holder }),
    waives && t("It will be closed without the review or checks that it needs."),
  ].filter(Boolean);
  if (consequences.length === 0) return moveTask(task, "done");
  confirmFirst(t("Close {task} as done?", { task: key }), consequences.join(" "), t("Close task"), () =>
    moveTask(task, "done"),
  );
}

function take(task: Task, me: string) {
  return optimistically(task, { status: "in_progress", holder: me }, async () => {
    return (await call("task.take", { task: task.key, start: task.status === "backlog" })).task;
  });
}

async function workRun(task: Task) {
  const run = (await call("run.list", { task: task.key, state: "live" })).items.find((run) => run.kind === "work");
  if (!run) throw new Error(t("That run has ended."));
  return run;
}
