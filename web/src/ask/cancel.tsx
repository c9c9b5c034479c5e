import { useRead } from "@/api/query";
import type { Ask } from "@/api/types";
import { t } from "@/i18n";
import { Dependents } from "@/task/dependents";
import { FormDialog } from "@/ui/dialog";

/** Whether an answer, chosen or typed, may cancel more than one task. */
export const cancelsSeveral = (ask: Ask, answer: string) =>
  (ask.task_count ?? 0) > 1 && ask.options.includes("cancel") && /^(cancel|отмен)/i.test(answer.trim());

/** Tasks may join the Ask while this is open, so it follows their count. */
export function ConfirmCancel({ ask, onConfirm }: { ask: Ask; onConfirm: () => Promise<unknown> }) {
  const count = (useRead("ask.get", { ask: ask.id }).data ?? ask).task_count ?? 0;
  return (
    <FormDialog
      title={t("Cancel {count} task?|Cancel {count} tasks?", { count })}
      submit={t("Cancel tasks")}
      onSubmit={onConfirm}
    >
      <p className="text-muted">{t("Their runs stop, and their open subtasks are cancelled too.")}</p>
      {ask.tasks && <Dependents tasks={ask.tasks} />}
    </FormDialog>
  );
}
