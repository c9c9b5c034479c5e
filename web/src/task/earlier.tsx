import { call } from "@/api/call";
import { useRead } from "@/api/query";
import { useTaskRights } from "@/api/rights";
import type { Schemas, TaskDetail } from "@/api/types";
import { Difference } from "@/edit/difference";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";
import { textNames } from "@/i18n/names";
import { showTask } from "@/live/tasks";
import { Button } from "@/ui/button";
import { closeDialog, Dialog, openDialog } from "@/ui/dialog";
import { Section } from "@/ui/page";
import { Pending } from "@/ui/status";
import { announce } from "@/ui/toast";
import { History } from "lucide-react";

interface Edit {
  task: string;
  /** The task's version after the edit. */
  version: number;
}

/** Opens what one edit of a task replaced. */
export function EarlierLink(edit: Edit) {
  return (
    <button type="button" className="link text-xs" onClick={() => openDialog(<Earlier {...edit} />)}>
      {t("Show the earlier text")}
    </button>
  );
}

function Earlier({ task, version }: Edit) {
  const history = useRead("task.history", { task, version, limit: 1 });
  const now = useRead("task.get", { task });
  const earlier = history.data?.items[0];
  return (
    <Dialog title={t("Earlier text of {task}", { task })} shape="wide">
      {earlier && now.data ? <Texts earlier={earlier} task={now.data} /> : <Pending {...(now.error ? now : history)} />}
    </Dialog>
  );
}

const fields = ["title", "description", "acceptance"] as const;

function Texts({ earlier, task }: { earlier: Schemas["EarlierTexts"]; task: TaskDetail }) {
  const editable = useTaskRights(task).may("edit");
  const differing = fields.filter((field) => earlier[field] !== undefined && earlier[field] !== task[field]);

  async function restore(field: (typeof fields)[number]) {
    const expect = { [field]: task[field] };
    showTask(await call("task.restore", { task: task.key, version: earlier.version, fields: [field], expect }));
    announce(t("Restored. The text that it replaced is in the activity."));
    if (differing.length === 1) closeDialog();
  }

  const action = (field: (typeof fields)[number]) =>
    !differing.includes(field) ? (
      <span className="text-muted">{t("It reads so now.")}</span>
    ) : (
      editable && (
        <Button icon={History} onClick={() => restore(field)}>
          {t("Restore#text")}
        </Button>
      )
    );
  return (
    <>
      <p className="text-muted">
        {t("As it was until {time}. Restoring brings the green lines back and removes those that are struck out.", {
          time: moment(earlier.replaced_at),
        })}
      </p>
      {fields.map(
        (field) =>
          earlier[field] !== undefined && (
            <Section key={field} title={textNames[field]} actions={action(field)}>
              <Difference before={task[field] ?? ""} after={earlier[field]} />
            </Section>
          ),
      )}
    </>
  );
}
