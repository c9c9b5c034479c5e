import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useMayIn, useProjectsAllowing } from "@/api/rights";
import { t } from "@/i18n";
import { showTask } from "@/live/tasks";
import { lastProject } from "@/project/last";
import { FormDialog, openDialog } from "@/ui/dialog";
import { TextArea, Tick } from "@/ui/field";
import { Picker } from "@/ui/picker";
import { Note } from "@/ui/status";
import { announce } from "@/ui/toast";
import { useRouter } from "@tanstack/react-router";
import { useState } from "react";
import { linkedFiles, MarkdownEditor } from "./editor";
import { FeatureTick } from "./feature";
import { useNewTaskDraft } from "./new-draft";
import { priorityOptions, statusOptions, useMemberOptions, useProjectOptions } from "./pickers";

interface Props {
  project?: string;
  parent?: string;
}

/** Unlike the other dialogs it is not loaded lazily, since it must catch the very next key. */
export const newTask = (props: Props = {}) => openDialog(<NewTask {...props} />);

function NewTask({ parent, ...props }: Props) {
  const projects = useProjectsAllowing("create_task");
  const [home] = useState(props.project ?? lastProject.get() ?? projects[0] ?? "-");
  const { change, ...draft } = useNewTaskDraft(home, parent);
  const { title, description, acceptance, priority = 2, gated = false, feature = false } = draft.value;
  const chosen = draft.value.project ?? home;
  const project = projects.find((key) => key === chosen) ?? projects[0];
  const [mayStart, mayAssign] = [useMayIn(project, "create_ready_task"), useMayIn(project, "create_assigned_task")];
  const status = mayStart ? (draft.value.status ?? "todo") : "backlog";
  const assignee = (mayAssign && draft.value.assignee) || "";
  const projectOptions = useProjectOptions().filter(({ value }) => projects.includes(value));
  const memberOptions = useMemberOptions(project);
  const router = useRouter();

  async function create() {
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
        gated,
        feature: feature || undefined,
        attachments: linkedFiles(description),
      },
      draft.name,
    );
    showTask(task);
    draft.sent();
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
      aside={
        <Tick
          label={t("I approve the plan first")}
          checked={gated}
          onChange={(event) => change({ gated: event.target.checked })}
        />
      }
    >
      {!project && <Note tone="warn">{t("Create a project first.")}</Note>}
      <input
        aria-label={t("Title")}
        placeholder={t("What needs doing?")}
        value={title}
        onChange={(event) => change({ title: event.target.value })}
        {...limits.title}
        required
        autoFocus
        className="text-lg font-medium outline-none"
      />
      <MarkdownEditor
        label={t("Description")}
        project={project ?? "-"}
        value={description}
        onChange={(description) => change({ description })}
      />
      <TextArea
        label={t("Acceptance criteria")}
        rows={2}
        placeholder={t("How a reviewer can tell that it is done")}
        value={acceptance}
        onChange={(event) => change({ acceptance: event.target.value })}
      />
      {!parent && <FeatureTick checked={feature} onChange={(event) => change({ feature: event.target.checked })} />}
      <div className="flex flex-wrap gap-2">
        <Picker
          label={t("Project")}
          options={projectOptions}
          value={project}
          onPick={(project) => change({ project })}
          disabled={!!parent}
        />
        <Picker
          label={t("Status")}
          options={statusOptions.slice(0, 2)}
          value={status}
          onPick={(next) => change({ status: next === "todo" ? next : "backlog" })}
          disabled={!mayStart}
        />
        <Picker
          label={t("Priority")}
          options={priorityOptions}
          value={priority}
          onPick={(priority) => change({ priority })}
        />
        {mayAssign && (
          <Picker
            label={t("Assignee")}
            options={memberOptions}
            value={assignee}
            onPick={(assignee) => change({ assignee })}
          />
        )}
      </div>
    </FormDialog>
  );
}
