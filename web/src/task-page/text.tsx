import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { cache } from "@/api/query";
import { useTaskRights } from "@/api/rights";
import type { TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { useOwn } from "@/store";
import { updateTask } from "@/task/actions";
import { linkedFiles, MarkdownEditor } from "@/task/editor";
import { Button } from "@/ui/button";
import { Form } from "@/ui/form";
import { Markdown } from "@/ui/markdown";
import { Note } from "@/ui/status";
import { Pencil } from "lucide-react";

interface Texts {
  title: string;
  description: string;
  acceptance: string;
}
const fields = ["title", "description", "acceptance"] as const;
const fieldNames = { title: t("Title"), description: t("Description"), acceptance: t("Acceptance criteria") };
const textsOf = ({ title, description = "", acceptance = "" }: TaskDetail): Texts => ({
  title,
  description,
  acceptance,
});

/** What is being typed, and the texts that it started from. */
interface Edit {
  base: Texts;
  mine: Texts;
}

/** The task as a document, which turns into its own editor. */
export function TaskText({ task }: { task: TaskDetail }) {
  const [edit, setEdit] = useOwn<Edit>(`edit.${task.key}`);
  const editable = useTaskRights(task).may("edit");
  if (edit) return <Editing task={task} edit={edit} onChange={setEdit} />;
  return (
    <div className="flex flex-col gap-3">
      <div className="flex items-start gap-2">
        <h2 className="min-w-0 flex-1 text-[1.375rem] leading-7.5 font-semibold tracking-tight wrap-anywhere">
          {task.title}
        </h2>
        {editable && (
          <Button
            icon={Pencil}
            label={t("Edit")}
            aria-keyshortcuts="e"
            onClick={() => setEdit({ base: textsOf(task), mine: textsOf(task) })}
          />
        )}
      </div>
      {task.description ? (
        <Markdown text={task.description} />
      ) : (
        <p className="text-base text-muted">{t("No description.")}</p>
      )}
      {task.acceptance && (
        <>
          <h3 className="mt-3 text-base font-semibold">{fieldNames.acceptance}</h3>
          <Markdown text={task.acceptance} />
        </>
      )}
    </div>
  );
}

function Editing({ task, edit, onChange }: { task: TaskDetail; edit: Edit; onChange: (edit?: Edit) => void }) {
  const { base, mine } = edit;
  const changed = fields.filter((field) => mine[field] !== base[field]);
  const clashes = (theirs: Texts) =>
    changed.filter((field) => theirs[field] !== base[field] && theirs[field] !== mine[field]);
  const theirs = textsOf(task);
  const type = (field: keyof Texts) => (text: string) => onChange({ base, mine: { ...mine, [field]: text } });

  async function save() {
    const latest = await call("task.get", { task: task.key });
    cache.setQueryData(["task.get", { task: task.key }], latest);
    // Only a clash that has been on screen may be overwritten.
    if (clashes(textsOf(latest)).some((field) => textsOf(latest)[field] !== theirs[field])) return;
    const had = latest.attachments.map((file) => file.id);
    const added = linkedFiles(mine.description + mine.acceptance).filter(
      (id) => !had.includes(id) && !(base.description + base.acceptance).includes(id),
    );
    const change = Object.fromEntries(changed.map((field) => [field, mine[field]]));
    await updateTask(latest, {
      ...change,
      version: latest.version,
      attachments: added.length > 0 ? [...had, ...added] : undefined,
    });
    await cache.invalidateQueries({ queryKey: ["task.get", { task: task.key }] });
    onChange(undefined);
  }

  return (
    <Form
      submit={clashes(theirs).length > 0 ? t("Replace with mine") : t("Save")}
      onSubmit={save}
      onCancel={() => onChange(undefined)}
    >
      <input
        aria-label={fieldNames.title}
        value={mine.title}
        onChange={(event) => type("title")(event.target.value)}
        {...limits.title}
        required
        autoFocus
        className="control text-lg font-semibold"
      />
      <MarkdownEditor
        label={fieldNames.description}
        project={task.project}
        value={mine.description}
        onChange={type("description")}
      />
      <MarkdownEditor
        label={fieldNames.acceptance}
        project={task.project}
        value={mine.acceptance}
        onChange={type("acceptance")}
      />
      {clashes(theirs).map((field) => (
        <Note key={field} tone="warn">
          <p role="alert">
            {t("Someone changed “{field}” while you were editing. It now reads:", { field: fieldNames[field] })}
          </p>
          <pre className="output my-1.5 text-ink">{theirs[field]}</pre>
        </Note>
      ))}
    </Form>
  );
}
