import { call } from "@/api/call";
import type { Project } from "@/api/types";
import type { Change } from "@/edit/changes";
import { choice, input, line } from "@/edit/fields";
import { SettingsForm } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { startNames } from "@/i18n/names";
import { SelectField, TextField } from "@/ui/field";
import { Section } from "@/ui/page";
import { Note } from "@/ui/status";

const fields = {
  "issues.label": line(t("Label")),
  "issues.status": choice(t("Tasks start in"), startNames),
};

/** Which of the repository's issues become tasks. Plain git has none. */
export function IssuesForm({ project }: { project: Project }) {
  const edit = useEdit(project, fields, { reads: "project.list" });
  const { "issues.label": label, "issues.status": status } = edit.controls;
  if (!project.repo || project.repo.forge === "git") return null;

  const save = (change: Change<typeof fields>) =>
    call("project.update", { project: project.key, ...change, ...(!label.value.trim() && { issues: null }) });

  return (
    <Section title={t("Issues")} card>
      <SettingsForm edit={edit} onSave={save}>
        <Note>
          {t("An issue becomes a task when a member with a linked account gives it this label. The merge closes it.")}
        </Note>
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField {...input(label)} hint={t("Leave it empty to take no issues.")} />
          <SelectField
            {...input(status)}
            options={Object.entries(startNames)}
            disabled={!label.value.trim()}
            hint={t("A worker's label always leads to the backlog.")}
          />
        </div>
      </SettingsForm>
    </Section>
  );
}
