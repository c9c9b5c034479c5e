import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useProjectsAllowing } from "@/api/rights";
import { useProjects } from "@/api/team";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { lastProject } from "@/project/last";
import { FormDialog } from "@/ui/dialog";
import { SelectField, TextArea, TextField } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { useNavigate } from "@tanstack/react-router";

export function StartTemplate({ template: { name, params } }: { template: Schemas["Template"] }) {
  const navigate = useNavigate();
  const allowing = useProjectsAllowing("start_workflow");
  async function start(entries: Entries) {
    const values = Object.fromEntries(params.map((param) => [param.name, entries.text(`param.${param.name}`)]));
    const root = await call("template.start", {
      template: name,
      project: entries.text("project"),
      title: entries.text("title"),
      params: values,
    });
    await navigate({ to: "/tasks/$task", params: { task: root.key } });
  }
  return (
    <FormDialog title={t("Start {name}", { name })} submit={t("Start")} onSubmit={start}>
      <TextField label={t("Title")} name="title" {...limits.title} required autoFocus />
      <SelectField
        label={t("Project")}
        name="project"
        defaultValue={lastProject.get()}
        required
        options={useProjects()
          .filter(({ key }) => allowing.includes(key))
          .map(({ key, name }) => [key, name])}
      />
      {params.map((param) => (
        <TextArea
          key={param.name}
          label={param.name === "details" ? t("Description") : param.name}
          name={`param.${param.name}`}
          rows={3}
          hint={param.description}
          defaultValue={param.default}
          required={param.required}
        />
      ))}
    </FormDialog>
  );
}
