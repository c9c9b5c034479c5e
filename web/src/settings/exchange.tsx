import { post } from "@/api/call";
import { useAnswer } from "@/api/query";
import { useMayIn } from "@/api/rights";
import type { Schemas } from "@/api/types";
import { FileButton } from "@/files/uploads";
import { t } from "@/i18n";
import { statusNames } from "@/i18n/names";
import { StatusIcon } from "@/task/icons";
import { buttonClass } from "@/ui/button";
import { FormDialog, openDialog } from "@/ui/dialog";
import { SelectField } from "@/ui/field";
import { Section } from "@/ui/page";
import { Row } from "@/ui/rows";
import { Badge, Note, Pending } from "@/ui/status";
import { announce } from "@/ui/toast";
import { Upload } from "lucide-react";
import { useId, useState } from "react";

type Report = Schemas["ImportReport"];

export function Exchange({ project }: { project: string }) {
  return (
    <Section title={t("Import and export")}>
      <ul className="card divide-y">
        {useMayIn(project, "import") && (
          <Row
            title={t("Import tasks")}
            detail={t(
              "A table, or an export from Jira, Asana, Trello, YouTrack, Beads or Team Board. You see a preview first.",
            )}
          >
            <FileButton
              icon={Upload}
              single
              onFiles={([file]) => file && openDialog(<Import project={project} file={file} />)}
            >
              {t("Choose a file")}
            </FileButton>
          </Row>
        )}
        <Row title={t("Export tasks")}>
          {["csv", "jsonl"].map((format) => (
            <a
              key={format}
              href={`/api/v1/export/${project}?format=${format}`}
              download={`${project}.${format}`}
              className={buttonClass()}
            >
              {format.toUpperCase()}
            </a>
          ))}
        </Row>
      </ul>
    </Section>
  );
}

const encodings = ["windows-1251", "windows-1252", "koi8-r", "ibm866"].map((name) => [name, name] as const);

function Import({ project, file }: { project: string; file: File }) {
  const [encoding, setEncoding] = useState("windows-1251");
  const send = (dry: boolean) =>
    post<Report>(`/api/v1/import/${project}?encoding=${encoding}${dry ? "&dry_run=true" : ""}`, file);
  const preview = useAnswer({ queryKey: ["import", useId(), encoding], queryFn: () => send(true), gcTime: 0 });
  const report = preview.data;
  return (
    <FormDialog
      title={file.name}
      shape="wide"
      submit={t("Import")}
      disabled={!report?.created}
      onSubmit={() =>
        send(false).then(({ created }) =>
          announce(t("{count} task imported|{count} tasks imported", { count: created })),
        )
      }
    >
      {report ? <Preview report={report} /> : <Pending {...preview} />}
      <SelectField
        label={t("Encoding, if the file is not Unicode")}
        options={encodings}
        value={encoding}
        onChange={(event) => setEncoding(event.target.value)}
      />
    </FormDialog>
  );
}

function Preview({ report }: { report: Report }) {
  const unlisted = report.created + report.existing - report.tasks.length;
  return (
    <>
      <p>
        {t("New tasks: {created}. Already here: {existing}. Agents could take at once: {ready}.", {
          created: report.created,
          existing: report.existing,
          ready: report.ready,
        })}
      </p>
      {report.left_out > 0 && (
        <Note tone="warn">{t("{count} row is left out.|{count} rows are left out.", { count: report.left_out })}</Note>
      )}
      {report.ignored_columns.length > 0 && (
        <Note tone="warn">{t("Columns left out: {names}", { names: report.ignored_columns.join(", ") })}</Note>
      )}
      {report.warnings.length > 0 && (
        <Note tone="warn">
          {report.warnings.map((warning, index) => (
            <p key={index}>{warning}</p>
          ))}
        </Note>
      )}
      <ul tabIndex={0} aria-label={t("Preview")} className="card max-h-72 divide-y overflow-y-auto">
        {report.tasks.map((task) => (
          <li key={task.row} className="flex h-9 items-center gap-2 px-3">
            <StatusIcon status={task.status} />
            <span className="flex-1 truncate">{task.title}</span>
            <Badge>{task.existing ? task.key : statusNames[task.status]}</Badge>
          </li>
        ))}
      </ul>
      {unlisted > 0 && (
        <p className="text-muted">
          {t("{count} more task of the file is not shown here.|{count} more tasks of the file are not shown here.", {
            count: unlisted,
          })}
        </p>
      )}
    </>
  );
}
