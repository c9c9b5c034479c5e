import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useProjects } from "@/api/team";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { refresh } from "@/live/refresh";
import { useDraft } from "@/store";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { TextArea, TextField } from "@/ui/field";
import type { Entries } from "@/ui/form";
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

export function EditTemplate({ template }: { template?: Schemas["Template"] }) {
  const [draft, setDraft] = useDraft(`template.${template?.name ?? ""}`);
  const source = draft || (template?.source ?? example);
  const project = useProjects()[0]?.key;
  async function save(entries: Entries) {
    await call("template.put", { name: entries.text("name"), source });
    setDraft("");
    refresh("template.list");
  }
  const schedule = project && !/^schedule:/m.test(source) && (
    <Button icon={CalendarClock} onClick={() => setDraft(`${source.trimEnd()}\n${scheduleBlock(project)}`)}>
      {t("Add a schedule")}
    </Button>
  );
  return (
    <FormDialog
      title={template?.name ?? t("New template")}
      shape="wide"
      submit={t("Save")}
      onSubmit={save}
      aside={schedule}
    >
      <TextField
        label={t("Name#thing")}
        name="name"
        defaultValue={template?.name}
        {...limits.templateName}
        placeholder="weekly-report"
        required
        autoFocus
      />
      <TextArea
        label="YAML"
        rows={18}
        spellCheck={false}
        wrap="off"
        value={source}
        onChange={(event) => setDraft(event.target.value || "\n")}
        className="[&_textarea]:font-mono [&_textarea]:text-xs [&_textarea]:leading-5"
      />
    </FormDialog>
  );
}
