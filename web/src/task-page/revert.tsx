import { call } from "@/api/call";
import type { Task } from "@/api/types";
import { t } from "@/i18n";
import { showTask } from "@/live/tasks";
import { clearSent, useDraft } from "@/store";
import { FormDialog } from "@/ui/dialog";
import { TextArea, Tick } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { useNavigate } from "@tanstack/react-router";

export function Revert({ task }: { task: Task }) {
  const draft = `revert.${task.key}`;
  const [reason, setReason] = useDraft(draft);
  const navigate = useNavigate();

  async function revert(entries: Entries) {
    const undoing = await call("task.revert", { task: task.key, reason, reopen: entries.ticked("reopen") }, draft);
    showTask(undoing);
    clearSent(draft, reason);
    await navigate({ to: "/tasks/$task", params: { task: undoing.key } });
  }

  return (
    <FormDialog title={t("Revert {task}?", { task: task.key })} submit={t("Revert")} onSubmit={revert}>
      <p className="text-muted">
        {t("A new task takes the change out again. It counts as approved by you, and merges once its checks pass.")}
      </p>
      <TextArea
        label={t("Why")}
        value={reason}
        onChange={(event) => setReason(event.target.value)}
        required
        autoFocus
      />
      {task.status === "done" && <Tick name="reopen" label={t("Send it back to be done again")} />}
    </FormDialog>
  );
}
