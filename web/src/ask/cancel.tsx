import { call } from "@/api/call";
import { useRead } from "@/api/query";
import type { Ask } from "@/api/types";
import { t } from "@/i18n";
import { Dependents } from "@/task/dependents";
import { FormDialog } from "@/ui/dialog";

const tasksOf = ({ tasks, task }: Ask) => tasks ?? (task ? [task] : []);

/** Whether an answer, chosen or typed, would cancel more than one task, or leave others waiting for it. */
export async function cancelsMore(ask: Ask, answer: string) {
  const tasks = tasksOf(ask);
  if (ask.from || tasks.length === 0 || !ask.options.includes("cancel")) return false;
  if (!/^(cancel|отмен)/i.test(answer.trim())) return false;
  if ((ask.task_count ?? 0) > 1) return true;
  const { count, elsewhere } = await call("task.dependents", { tasks });
  return count + elsewhere > 0;
}

/** Tasks may join the Ask while this is open, so it follows their count. */
export function ConfirmCancel({ ask, onConfirm }: { ask: Ask; onConfirm: () => Promise<unknown> }) {
  const count = (useRead("ask.get", { ask: ask.id }).data ?? ask).task_count ?? 1;
  return (
    <FormDialog
      title={t("Cancel {count} task?|Cancel {count} tasks?", { count })}
      submit={t("Cancel tasks")}
      onSubmit={onConfirm}
    >
      <p className="text-muted">{t("Their runs stop, and their open subtasks are cancelled too.")}</p>
      <Dependents tasks={tasksOf(ask)} />
    </FormDialog>
  );
}
