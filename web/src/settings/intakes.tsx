import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useAll } from "@/api/query";
import { useMay } from "@/api/rights";
import { newIntake } from "@/api/secrets";
import type { Project, Schemas } from "@/api/types";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";
import { startNames } from "@/i18n/names";
import { refresh } from "@/live/refresh";
import { Button } from "@/ui/button";
import { Copyable } from "@/ui/copy";
import { closeDialog, confirmFirst, Dialog, FormDialog, openDialog } from "@/ui/dialog";
import { SelectField, TextField } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { Section } from "@/ui/page";
import { Row, Rows } from "@/ui/rows";
import { Badge } from "@/ui/status";
import { Plus, Trash2 } from "lucide-react";

type Intake = Schemas["Intake"];

const formatNames = { json: t("Plain JSON"), alertmanager: "Alertmanager" };
const reread = () => refresh("intake.list");

export function Intakes({ project }: { project: Project }) {
  return useMay("intake.list") && <List project={project} />;
}

function List({ project: { key, archived } }: { project: Project }) {
  const intakes = useAll("intake.list", { project: key }, { fresh: true }).items;
  if (archived && intakes.length === 0) return null;
  const actions = !archived && (
    <Button icon={Plus} onClick={() => openDialog(<NewIntake project={key} />)}>
      {t("New intake")}
    </Button>
  );
  return (
    <Section title={t("Intakes")} actions={actions}>
      <Rows empty={t("An intake is a URL at which alerts and scripts add tasks.")}>
        {intakes.map((intake) => (
          <IntakeRow key={intake.id} {...intake} />
        ))}
      </Rows>
    </Section>
  );
}

function IntakeRow({ id, label, url, format, status, tasks_today, daily_cap, received_at }: Intake) {
  const facts = [
    formatNames[format],
    startNames[status],
    t("Tasks today: {made} of {cap}", { made: tasks_today, cap: daily_cap }),
    received_at ? t("Last received {time}", { time: moment(received_at) }) : t("Nothing received yet"),
  ];
  const remove = () =>
    confirmFirst(
      t("Remove this intake?"),
      t("The URL and the secret of “{label}” stop working. Its tasks stay.", { label }),
      t("Remove"),
      () => call("intake.delete", { id }).then(reread),
    );
  return (
    <Row
      title={label}
      detail={
        <>
          <div className="font-mono select-all">{url}</div>
          {facts.join(" · ")}
        </>
      }
    >
      {tasks_today >= daily_cap && <Badge tone="warn">{t("Daily cap reached")}</Badge>}
      <Button icon={Trash2} label={t("Remove {name}", { name: label })} onClick={remove} />
    </Row>
  );
}

function NewIntake({ project }: { project: string }) {
  async function create(entries: Entries) {
    const format = entries.text("format") as Intake["format"];
    const status = entries.text("status") as Intake["status"];
    const made = await newIntake({ project, label: entries.text("label"), format, status });
    reread();
    openDialog(<Made {...made} format={format} />);
  }
  return (
    <FormDialog title={t("New intake")} submit={t("Add")} onSubmit={create}>
      <TextField
        label={t("Label")}
        name="label"
        {...limits.intakeLabel}
        required
        autoFocus
        hint={t("It names the sender in the title of each task.")}
      />
      <SelectField label={t("Format")} name="format" options={Object.entries(formatNames)} />
      <SelectField
        label={t("Tasks start in")}
        name="status"
        options={Object.entries(startNames)}
        hint={t("Outside the backlog, agents begin before a person has read the text.")}
      />
    </FormDialog>
  );
}

const examples = {
  json: (url: string, secret: string) =>
    [
      `curl ${url}`,
      `-H 'Authorization: Bearer ${secret}'`,
      `-d '{"title": "The backup failed", "key": "backup"}'`,
    ].join(" \\\n  "),
  alertmanager: (url: string, secret: string) =>
    `webhook_configs:\n  - url: ${url}\n    http_config:\n      authorization:\n        credentials: ${secret}`,
};

function Made({ url, secret, format }: Schemas["NewIntake"] & Pick<Intake, "format">) {
  const parts = [
    ["URL", url],
    [t("Secret"), secret],
    [t("Example"), examples[format](url, secret)],
  ] as const;
  return (
    <Dialog title={t("The intake is ready")}>
      <p className="text-muted">{t("Copy the secret now. It is shown only this once.")}</p>
      {parts.map(([label, text]) => (
        <div key={label} className="flex flex-col gap-1.5">
          <span className="font-medium">{label}</span>
          <Copyable label={label} text={text} />
        </div>
      ))}
      <Button look="primary" className="self-end" onClick={closeDialog}>
        {t("Done#finish")}
      </Button>
    </Dialog>
  );
}
