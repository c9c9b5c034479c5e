import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useProjectsAllowing } from "@/api/rights";
import { useProjects } from "@/api/team";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { lastProject } from "@/project/last";
import { useOwn } from "@/store";
import { FormDialog } from "@/ui/dialog";
import { SelectField, TextArea, TextField } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { useNavigate } from "@tanstack/react-router";
import type { ChangeEvent } from "react";

export function StartTemplate({ template: { name, params } }: { template: Schemas["Template"] }) {
  const navigate = useNavigate();
  const draft = `start.${name}`;
  const [typed, setTyped] = useOwn<Record<string, string>>(draft);
  const kept = (field: string, initial = "") => ({
    name: field,
    value: typed?.[field] ?? initial,
    onChange: (event: ChangeEvent<{ value: string }>) =>
      setTyped({ project: lastProject.get() ?? "", ...typed, [field]: event.target.value }),
  });
  const allowing = useProjectsAllowing("start_workflow");
  async function start(entries: Entries) {
    const values = Object.fromEntries(params.map((param) => [param.name, entries.text(`param.${param.name}`)]));
    const root = await call(
      "template.start",
      {
        template: name,
        project: entries.text("project"),
        title: entries.text("title"),
        params: values,
      },
      draft,
    );
    setTyped(undefined);
    await navigate({ to: "/tasks/$task", params: { task: root.key } });
  }
  return (
    <FormDialog title={t("Start {name}", { name })} submit={t("Start")} onSubmit={start}>
      <TextField label={t("Title")} {...kept("title")} {...limits.title} required autoFocus />
      <SelectField
        label={t("Project")}
        {...kept("project", lastProject.get())}
        required
        options={useProjects()
          .filter(({ key }) => allowing.includes(key))
          .map(({ key, name }) => [key, name])}
      />
      {params.map((param) => (
        <TextArea
          key={param.name}
          label={param.name === "details" ? t("Description") : param.name}
          {...kept(`param.${param.name}`, param.default)}
          rows={3}
          hint={param.description}
          required={param.required}
        />
      ))}
    </FormDialog>
  );
}
