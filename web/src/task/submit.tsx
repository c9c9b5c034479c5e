import { call } from "@/api/call";
import { useProject } from "@/api/team";
import type { Run, Task } from "@/api/types";
import { t } from "@/i18n";
import { showTask } from "@/live/tasks";
import { clearSent, useDraft, useOwn } from "@/store";
import { FormDialog } from "@/ui/dialog";
import { TextArea, TextField } from "@/ui/field";

/** What was typed about the code. A commit counts only in the run for which it was named, since later ones bring fixes. */
interface Code {
  run: string;
  branch: string;
  head: string;
}

/** `run` is known beforehand, since a retry must name it after the first try has ended it. */
export function Submit({ task, run }: { task: Task; run: Run }) {
  const draft = `result.${task.key}`;
  const [result, setResult] = useDraft(draft);
  const [code, setCode] = useOwn<Code>(`branch.${task.key}`);
  const branch = code?.branch ?? task.mr?.submitted_branch ?? "";
  const head = code?.run === run.id ? code.head : "";
  const change = (typed: Partial<Code>) => setCode({ run: run.id, branch, head, ...typed });
  const repo = useProject(task.project)?.repo;
  const earlier = task.mr?.state === "open" && task.mr.head.slice(0, 7);

  async function submit() {
    const commit = repo && { branch: branch.trim() || undefined, head: head.trim() || undefined };
    showTask(await call("task.submit", { run: run.id, result, ...commit }, draft));
    clearSent(draft, result);
    setCode(undefined);
  }

  return (
    <FormDialog title={t("Submit {task} for review", { task: task.key })} submit={t("Submit")} onSubmit={submit}>
      <TextArea
        label={t("What was done")}
        value={result}
        onChange={(event) => setResult(event.target.value)}
        required
        autoFocus
      />
      {repo && (
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField
            label={t("Pushed branch")}
            value={branch}
            onChange={(event) => change({ branch: event.target.value })}
            hint={
              earlier
                ? t("With both left empty, commit {commit} is submitted again.", { commit: earlier })
                : t("Leave both empty if no code changed.")
            }
          />
          <TextField
            label={t("Commit")}
            value={head}
            onChange={(event) => change({ head: event.target.value })}
            placeholder={branch && t("The branch's latest")}
          />
        </div>
      )}
    </FormDialog>
  );
}
