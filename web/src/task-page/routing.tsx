import { useProfiles } from "@/api/team";
import type { Input, TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { PolicyFields, readPolicy } from "@/project/policy";
import { updateTask } from "@/task/actions";
import { FeatureTick } from "@/task/feature";
import { FormDialog, openDialog } from "@/ui/dialog";
import { SelectField, TextArea, TextField, Tick } from "@/ui/field";
import type { Entries } from "@/ui/form";

type Change = Omit<Input<"task.update">, "task">;

/** The fields of `next` that differ from `old`, so that an untouched field never overwrites another's edit. */
function differing<T extends object>(old: T, next: T): Partial<T> {
  return Object.fromEntries(
    Object.entries(next).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(old[name as keyof T])),
  ) as Partial<T>;
}

function localTime(time: string) {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function ProfileField({ task }: { task: TaskDetail }) {
  const names = new Set([...useProfiles(task.project), ...(task.profile ? [task.profile] : [])]);
  if (names.size === 0) return null;
  return (
    <SelectField
      label={t("Profile")}
      name="profile"
      defaultValue={task.profile ?? ""}
      options={[["", t("The agent's usual model")], ...[...names].map((name) => [name, name] as const)]}
      hint={t("It picks the model. Only an agent that offers it takes the task.")}
    />
  );
}

export function editRouting(task: TaskDetail) {
  const { labels, capabilities, profile = null, gated, feature, command } = task;
  const start = task.not_before ? localTime(task.not_before) : "";

  function save(entries: Entries) {
    const name = entries.text("command");
    const change = differing<Change>(
      {
        labels,
        capabilities,
        profile,
        gated,
        feature,
        command: command ? { name: command.name, args: command.args ?? [] } : null,
      },
      {
        labels: entries.list("labels"),
        capabilities: entries.list("capabilities"),
        profile: entries.text("profile") || null,
        gated: entries.ticked("gated"),
        feature: entries.ticked("feature"),
        command: name ? { name, args: entries.text("args").split("\n").filter(Boolean) } : null,
      },
    );
    const policy = differing(task.effective_policy, readPolicy(entries));
    if (Object.keys(policy).length > 0) change.policy = policy;
    if (entries.ticked("inherit")) change.policy = null;
    if (entries.text("start") !== start)
      change.not_before = entries.text("start") ? new Date(entries.text("start")).toISOString() : null;
    return updateTask(task, change);
  }

  openDialog(
    <FormDialog title={t("Routing and policy")} submit={t("Save")} onSubmit={save}>
      <TextField
        label={t("Labels")}
        name="labels"
        defaultValue={labels.join(", ")}
        hint={t("Separate them with commas.")}
        autoFocus
      />
      <TextField
        label={t("Capabilities")}
        name="capabilities"
        defaultValue={capabilities.join(", ")}
        hint={t("Only a member who has them all takes the task.")}
      />
      <ProfileField task={task} />
      <TextField label={t("Start no earlier than")} name="start" type="datetime-local" defaultValue={start} />
      <Tick name="gated" label={t("I approve the plan first")} defaultChecked={gated} />
      <FeatureTick ticked={feature} />
      <details>
        <summary className="font-medium">{t("Review policy")}</summary>
        <div className="mt-3 flex flex-col gap-4">
          <PolicyFields policy={task.effective_policy} />
          {task.policy && <Tick name="inherit" label={t("Return to the inherited policy")} />}
        </div>
      </details>
      <details open={!!command}>
        <summary className="font-medium">{t("Run a command instead of a model")}</summary>
        <div className="mt-3 flex flex-col gap-4">
          <TextField
            label={t("Command")}
            name="command"
            defaultValue={command?.name}
            hint={t("A name from a runner's configuration.")}
          />
          <TextArea label={t("Arguments, one a line")} name="args" rows={2} defaultValue={command?.args?.join("\n")} />
        </div>
      </details>
    </FormDialog>,
  );
}
