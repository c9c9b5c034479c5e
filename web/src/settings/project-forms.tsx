import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useAllProjects, useTeam } from "@/api/team";
import type { Input, Project } from "@/api/types";
import { amount, input, line, oneOf, optional, prose, several, tick } from "@/edit/fields";
import { SettingsForm } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { policyFields, PolicyFields } from "@/project/policy";
import { budgetFields, BudgetFields } from "@/team/budget";
import { SelectField, TextArea, TextField, Tick } from "@/ui/field";
import { Section } from "@/ui/page";
import { Note } from "@/ui/status";
import { IssuesForm } from "./issues";
import { RepositoryForm } from "./repository";

interface Props {
  project: Project;
}

export function ProjectForms(props: Props) {
  return (
    <>
      <General {...props} />
      <RepositoryForm {...props} />
      <Siblings {...props} />
      <ReviewPolicy {...props} />
      <Limits {...props} />
      <IssuesForm {...props} />
    </>
  );
}

const reads = "project.list";

function update({ key }: Project) {
  return (change: Omit<Input<"project.update">, "project">) => call("project.update", { project: key, ...change });
}

const generalFields = {
  name: line(t("Name#thing")),
  responder: optional(t("Responder")),
  instructions: prose(t("Standing instructions")),
};

function General({ project }: Props) {
  const edit = useEdit(project, generalFields, { reads, draft: `edit.project.${project.key}` });
  const { name, responder, instructions } = edit.controls;
  const agents = useTeam(project.key).filter((member) => member.kind === "agent");
  return (
    <Section title={t("General")} card>
      <SettingsForm edit={edit} onSave={update(project)}>
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField {...input(name)} {...limits.projectName} required />
          <SelectField
            {...input(responder)}
            options={[["", t("Nobody")], ...agents.map(({ name }) => [name, name] as const)]}
          />
        </div>
        <TextArea
          {...input(instructions)}
          rows={5}
          hint={t("Every agent reads these before each run in this project.")}
        />
      </SettingsForm>
    </Section>
  );
}

const siblingFields = { siblings: several(t("Sibling projects")) };

function Siblings({ project }: Props) {
  const edit = useEdit(project, siblingFields, { reads, draft: `edit.siblings.${project.key}` });
  const { siblings } = edit.controls;
  const others = useAllProjects().filter(
    ({ key, repo, archived }) => key !== project.key && ((repo && !archived) || project.siblings?.includes(key)),
  );
  if (others.length === 0) return null;
  return (
    <Section title={siblings.label} card>
      <SettingsForm edit={edit} onSave={update(project)}>
        <Note>{t("Agents and checks of this project can read the code of the projects that you tick.")}</Note>
        {others.map(({ key, name }) => (
          <Tick key={key} {...tick(oneOf(siblings, key, name))} />
        ))}
      </SettingsForm>
    </Section>
  );
}

function ReviewPolicy({ project }: Props) {
  const edit = useEdit(project, policyFields, { reads, draft: `edit.policy.${project.key}` });
  return (
    <Section title={t("Review policy")} card>
      <SettingsForm edit={edit} onSave={update(project)}>
        <PolicyFields controls={edit.controls} />
      </SettingsForm>
    </Section>
  );
}

const limitFields = {
  ...budgetFields,
  max_attempts: amount(t("Attempts at a task")),
  max_wakes: amount(t("Wakes between agents")),
};

function Limits({ project }: Props) {
  const edit = useEdit(project, limitFields, { reads, draft: `edit.limits.${project.key}` });
  const { controls } = edit;
  return (
    <Section title={t("Budget and limits")} card>
      <SettingsForm edit={edit} onSave={update(project)}>
        <div className="grid gap-4 sm:grid-cols-2">
          <BudgetFields controls={controls} />
          <TextField
            {...input(controls.max_attempts)}
            {...limits.attempts}
            required
            hint={t("After that many, it stops and asks you.")}
          />
          <TextField
            {...input(controls.max_wakes)}
            {...limits.wakes}
            required
            hint={t("How long agents may talk without a person.")}
          />
        </div>
      </SettingsForm>
    </Section>
  );
}
