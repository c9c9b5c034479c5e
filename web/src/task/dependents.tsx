import { useRead } from "@/api/query";
import { t } from "@/i18n";
import { FormDialog } from "@/ui/dialog";
import { Lookup } from "@/ui/lookup";
import { Note } from "@/ui/status";
import { StatusIcon } from "./icons";

export function ConfirmCancel({ task, onConfirm }: { task: string; onConfirm: () => Promise<unknown> }) {
  return (
    <FormDialog title={t("Cancel {task}?", { task })} submit={t("Cancel task")} onSubmit={onConfirm}>
      <p className="text-muted">{t("Its runs stop, and its open subtasks are cancelled too.")}</p>
      <Dependents tasks={[task]} />
    </FormDialog>
  );
}

/** Says which tasks would be left waiting if these were cancelled. */
export function Dependents({ tasks }: { tasks: string[] }) {
  return (
    <>
      {tasks.length > 0 && <DependentsOf tasks={tasks.slice(0, mostAsked)} />}
      {tasks.length > mostAsked && (
        <Note tone="warn">{t("Only the first {count} tasks were looked at.", { count: mostAsked })}</Note>
      )}
    </>
  );
}

/** As many tasks as one request may name. */
const mostAsked = 1000;

function DependentsOf({ tasks }: { tasks: string[] }) {
  const read = useRead("task.dependents", { tasks }, { fresh: true });
  const { data } = read;
  if (!data || !read.isFetchedAfterMount || read.error) {
    return (
      <Lookup
        read={read}
        waiting={t("Looking for tasks that depend on this work…")}
        failed={t("The tasks that depend on this work could not be looked up.")}
      />
    );
  }
  const count = data.count + data.elsewhere;
  if (count === 0) return <Note>{t("No other task depends on this work.")}</Note>;
  const unlisted = count - data.items.length;
  return (
    <section aria-label={t("Dependent tasks")} className="flex flex-col gap-2">
      <Note tone="warn">
        {t(
          "{count} task depends on this work. It will wait until somebody decides in the inbox whether it goes on.|{count} tasks depend on this work. They will wait until somebody decides in the inbox whether they go on.",
          { count },
        )}
      </Note>
      <ul className="flex flex-col gap-1.5">
        {data.items.map(({ key, title, status }) => (
          <li key={key} className="flex items-center gap-2">
            <StatusIcon status={status} />
            <span className="shrink-0 text-muted">{key}</span>
            <span className="truncate">{title}</span>
          </li>
        ))}
        {unlisted > 0 && <li className="text-muted">{t("Not shown here: {count}", { count: unlisted })}</li>}
      </ul>
    </section>
  );
}
