import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useMayIn, useProjectsAllowing } from "@/api/rights";
import { t } from "@/i18n";
import { showTask } from "@/live/tasks";
import { lastProject } from "@/project/last";
import { clearSent, useDraft } from "@/store";
import { FormDialog, openDialog } from "@/ui/dialog";
import { TextArea, Tick } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { Picker } from "@/ui/picker";
import { Note } from "@/ui/status";
import { announce } from "@/ui/toast";
import { useRouter } from "@tanstack/react-router";
import { useState } from "react";
import { linkedFiles, MarkdownEditor } from "./editor";
import { FeatureTick } from "./feature";
import { priorityOptions, statusOptions, useMemberOptions, useProjectOptions } from "./pickers";

interface Props {
  project?: string;
  parent?: string;
}

/** Unlike the other dialogs it is not loaded lazily, since it must catch the very next key. */
export const newTask = (props: Props = {}) => openDialog(<NewTask {...props} />);

function NewTask({ parent, ...props }: Props) {
  const projects = useProjectsAllowing("create_task");
  const [chosen, setProject] = useState(props.project ?? lastProject.get());
  const project = projects.find((key) => key === chosen) ?? projects[0];
  const [mayStart, mayAssign] = [useMayIn(project, "create_ready_task"), useMayIn(project, "create_assigned_task")];
  const draft = parent ? `subtask.${parent}` : "task";
  const [title, setTitle] = useDraft(`${draft}.title`);
  const [description, setDescription] = useDraft(`${draft}.description`);
  const [acceptance, setAcceptance] = useDraft(`${draft}.acceptance`);
  const [status, setStatus] = useState<"todo" | "backlog">(mayStart ? "todo" : "backlog");
  const [priority, setPriority] = useState(2);
  const [assignee, setAssignee] = useState("");
  const projectOptions = useProjectOptions().filter(({ value }) => projects.includes(value));
  const memberOptions = useMemberOptions(project);
  const router = useRouter();

  async function create(entries: Entries) {
    if (!project) return;
    const fields = {
      title: title.trim(),
      description,
      acceptance,
      status,
      priority,
      parent,
      assignee: assignee || undefined,
    };
    const task = await call(
      "task.create",
      {
        project,
        ...fields,
        gated: entries.ticked("gated"),
        feature: entries.ticked("feature") || undefined,
        attachments: linkedFiles(description),
      },
      `${draft}.title`,
    );
    showTask(task);
    for (const [field, text] of Object.entries({ title, description, acceptance }))
      clearSent(`${draft}.${field}`, text);
    announce(
      <button
        type="button"
        className="hover:underline"
        onClick={() => void router.navigate({ to: "/tasks/$task", params: { task: task.key } })}
      >
        {t("Created {task}", { task: task.key })}
      </button>,
    );
  }

  return (
    <FormDialog
      title={parent ? t("New subtask of {task}", { task: parent }) : t("New task")}
      shape="wide"
      submit={t("Create task")}
      onSubmit={create}
      disabled={!project}
      aside={<Tick name="gated" label={t("I approve the plan first")} />}
    >
      {!project && <Note tone="warn">{t("Create a project first.")}</Note>}
      <input
        aria-label={t("Title")}
        placeholder={t("What needs doing?")}
        value={title}
        onChange={(event) => setTitle(event.target.value)}
        {...limits.title}
        required
        autoFocus
        className="text-lg font-medium outline-none"
      />
      <MarkdownEditor label={t("Description")} project={project ?? "-"} value={description} onChange={setDescription} />
      <TextArea
        label={t("Acceptance criteria")}
        rows={2}
        placeholder={t("How a reviewer can tell that it is done")}
        value={acceptance}
        onChange={(event) => setAcceptance(event.target.value)}
      />
      {!parent && <FeatureTick />}
      <div className="flex flex-wrap gap-2">
        <Picker label={t("Project")} options={projectOptions} value={project} onPick={setProject} disabled={!!parent} />
        <Picker
          label={t("Status")}
          options={statusOptions.slice(0, 2)}
          value={status}
          onPick={(next) => setStatus(next === "todo" ? next : "backlog")}
          disabled={!mayStart}
        />
        <Picker label={t("Priority")} options={priorityOptions} value={priority} onPick={setPriority} />
        {mayAssign && <Picker label={t("Assignee")} options={memberOptions} value={assignee} onPick={setAssignee} />}
      </div>
    </FormDialog>
  );
}
