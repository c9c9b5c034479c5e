import { useRead } from "@/api/query";
import { useProfiles } from "@/api/team";
import type { Schemas, TaskDetail } from "@/api/types";
import type { Change } from "@/edit/changes";
import { flag, input, list, optional, part, tick, type Control, type Field } from "@/edit/fields";
import { EditDialog } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";
import { policyFields, PolicyFields } from "@/project/policy";
import { updateTask } from "@/task/actions";
import { FeatureTick } from "@/task/feature";
import { openDialog } from "@/ui/dialog";
import { SelectField, TextArea, TextField, Tick } from "@/ui/field";

function localTime(time: string) {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

const notBefore: Field<string, string | null> = {
  label: t("Start no earlier than"),
  show: (time) => (time ? localTime(time) : ""),
  read: (typed) => (typed ? new Date(typed).toISOString() : null),
  say: (time) => (time ? moment(time) : ""),
};

const command: Field<{ name: string; args: string }, Schemas["Command"] | null> = {
  label: t("Command"),
  show: (value) => ({ name: value?.name ?? "", args: value?.args?.join("\n") ?? "" }),
  read: ({ name, args }) => (name.trim() ? { name: name.trim(), args: args.split("\n").filter(Boolean) } : null),
};

const fields = {
  labels: list(t("Labels")),
  capabilities: list(t("Capabilities")),
  profile: optional(t("Profile")),
  not_before: notBefore,
  gated: flag(t("I approve the plan first")),
  feature: flag(t("Feature")),
  command,
  ...policyFields,
  inherit: flag(t("Return to the inherited policy")),
};

export const editRouting = (task: TaskDetail) => openDialog(<Routing opened={task} />);

function Routing({ opened }: { opened: TaskDetail }) {
  const task = useRead("task.get", { task: opened.key }).data ?? opened;
  const edit = useEdit({ ...task, policy: task.effective_policy }, fields, { reads: "task.get" });
  const { controls } = edit;

  function save({ inherit, ...change }: Change<typeof fields>) {
    if (!inherit) return updateTask(task, change);
    const expect = { ...change.expect, inherit: undefined, policy: task.effective_policy };
    return updateTask(task, { ...change, policy: null, expect });
  }

  return (
    <EditDialog title={t("Routing and policy")} edit={edit} onSave={save}>
      <TextField {...input(controls.labels)} hint={t("Separate them with commas.")} autoFocus />
      <TextField {...input(controls.capabilities)} hint={t("Only a member who has them all takes the task.")} />
      <ProfileField task={task} control={controls.profile} />
      <TextField {...input(controls.not_before)} type="datetime-local" />
      <Tick {...tick(controls.gated)} />
      <FeatureTick {...tick(controls.feature)} />
      <details>
        <summary className="font-medium">{t("Review policy")}</summary>
        <div className="mt-3 flex flex-col gap-4">
          <PolicyFields controls={controls} />
          {task.policy && <Tick {...tick(controls.inherit)} />}
        </div>
      </details>
      <details open={!!opened.command}>
        <summary className="font-medium">{t("Run a command instead of a model")}</summary>
        <div className="mt-3 flex flex-col gap-4">
          <TextField
            {...input(part(controls.command, "name", t("Command")))}
            hint={t("A name from a runner's configuration.")}
          />
          <TextArea {...input(part(controls.command, "args", t("Arguments, one a line")))} rows={2} />
        </div>
      </details>
    </EditDialog>
  );
}

function ProfileField({ task, control }: { task: TaskDetail; control: Control<string> }) {
  const names = new Set([...useProfiles(task.project), task.profile ?? "", control.value].filter(Boolean));
  if (names.size === 0) return null;
  return (
    <SelectField
      {...input(control)}
      options={[["", t("The agent's usual model")], ...[...names].map((name) => [name, name] as const)]}
      hint={t("It picks the model. Only an agent that offers it takes the task.")}
    />
  );
}
