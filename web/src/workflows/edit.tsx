import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useAll } from "@/api/query";
import { useProjects } from "@/api/team";
import type { Schemas } from "@/api/types";
import type { Change } from "@/edit/changes";
import { input, line, prose } from "@/edit/fields";
import { EditDialog } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { TextArea, TextField } from "@/ui/field";
import { Note } from "@/ui/status";
import { CalendarClock } from "lucide-react";

const example = `description: Write a report, then check it
steps:
  - id: write
    title: Write the report
  - id: check
    title: Check its facts
    needs: [write]
`;

function scheduleBlock(project: string) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return `schedule:\n  cron: "0 9 * * 1-5"\n  timezone: ${zone}\n  project: ${project}\n`;
}

const fields = { name: line(t("Name#thing")), source: prose("YAML") };

export function EditTemplate({ template }: { template?: Schemas["Template"] }) {
  const latest = useAll("template.list", {}).items.find(({ name }) => name === template?.name);
  const edit = useEdit(latest ?? template ?? { name: "", source: example }, fields, {
    reads: "template.list",
    draft: `edit.template.${template?.name ?? ""}`,
  });
  const { name, source } = edit.controls;
  const project = useProjects()[0]?.key;

  function save(change: Change<typeof fields>) {
    const to = name.value.trim().toLowerCase();
    // A built-in template stays, so under another name it is a copy.
    if (!latest || (latest.builtin && to !== latest.name)) {
      return call("template.put", { name: to, source: source.value, create: true });
    }
    const expect = { source: change.expect.source };
    return call("template.put", { name: to, from: latest.name, source: change.source, expect });
  }

  const schedule = project && !/^schedule:/m.test(source.value) && (
    <Button
      icon={CalendarClock}
      onClick={() => source.onChange(`${source.value.trimEnd()}\n${scheduleBlock(project)}`)}
    >
      {t("Add a schedule")}
    </Button>
  );
  return (
    <EditDialog title={template?.name ?? t("New template")} shape="wide" edit={edit} onSave={save} aside={schedule}>
      {template && !latest && !edit.saving && (
        <Note tone="warn">{t("This was renamed or deleted while you were editing. Saving makes it anew.")}</Note>
      )}
      <TextField {...input(name)} {...limits.templateName} placeholder="weekly-report" required autoFocus />
      <TextArea
        {...input(source)}
        rows={18}
        spellCheck={false}
        wrap="off"
        required
        className="[&_textarea]:font-mono [&_textarea]:text-xs [&_textarea]:leading-5"
      />
    </EditDialog>
  );
}
