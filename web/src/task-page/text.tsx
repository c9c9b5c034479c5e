import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useTaskRights } from "@/api/rights";
import type { TaskDetail } from "@/api/types";
import type { Change } from "@/edit/changes";
import { line, prose } from "@/edit/fields";
import { InlineEditor } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { textNames } from "@/i18n/names";
import { own } from "@/store";
import { updateTask } from "@/task/actions";
import { linkedFiles, MarkdownEditor } from "@/task/editor";
import { Button } from "@/ui/button";
import { Markdown } from "@/ui/markdown";
import { Pencil } from "lucide-react";
import { useState } from "react";

const fields = {
  title: line(textNames.title),
  description: prose(textNames.description),
  acceptance: prose(textNames.acceptance),
};

const draftOf = (task: TaskDetail) => `edit.task.${task.key}`;

/** The task as a document, which turns into its own editor. */
export function TaskText({ task }: { task: TaskDetail }) {
  const [editing, setEditing] = useState(() => !!own(draftOf(task)).get());
  const editable = useTaskRights(task).may("edit");
  if (editing) return <Editing task={task} onClose={() => setEditing(false)} />;
  return (
    <div className="flex flex-col gap-3">
      <div className="flex items-start gap-2">
        <h2 className="min-w-0 flex-1 text-[1.375rem] leading-7.5 font-semibold tracking-tight wrap-anywhere">
          {task.title}
        </h2>
        {editable && <Button icon={Pencil} label={t("Edit")} aria-keyshortcuts="e" onClick={() => setEditing(true)} />}
      </div>
      {task.description ? (
        <Markdown text={task.description} />
      ) : (
        <p className="text-base text-muted">{t("No description.")}</p>
      )}
      {task.acceptance && (
        <>
          <h3 className="mt-3 text-base font-semibold">{textNames.acceptance}</h3>
          <Markdown text={task.acceptance} />
        </>
      )}
    </div>
  );
}

function Editing({ task, onClose }: { task: TaskDetail; onClose: () => void }) {
  const edit = useEdit(task, fields, { reads: "task.get", draft: draftOf(task) });
  const { title, description, acceptance } = edit.controls;

  async function save(change: Change<typeof fields>) {
    const known = linkedFiles(`${task.description} ${task.acceptance}`);
    const added = linkedFiles(`${change.description} ${change.acceptance}`).filter((id) => !known.includes(id));
    if (added.length === 0) return updateTask(task, change);
    const had = (await call("task.get", { task: task.key })).attachments.map((file) => file.id);
    const attachments = [...new Set([...had, ...added])];
    return updateTask(task, { ...change, attachments, expect: { ...change.expect, attachments: had } });
  }

  return (
    <InlineEditor edit={edit} onSave={save} onClose={onClose}>
      <input
        aria-label={title.label}
        value={title.value}
        onChange={(event) => title.onChange(event.target.value)}
        {...limits.title}
        required
        autoFocus
        className="control text-lg font-semibold"
      />
      <MarkdownEditor {...description} project={task.project} />
      <MarkdownEditor {...acceptance} project={task.project} />
    </InlineEditor>
  );
}
