import { useRead } from "@/api/query";
import { useMe } from "@/api/team";
import type { Schemas } from "@/api/types";
import { language, t } from "@/i18n";
import { moment, money } from "@/i18n/format";
import { useProjectOptions } from "@/task/pickers";
import { buttonClass } from "@/ui/button";
import { Segments } from "@/ui/field";
import { Body, Page } from "@/ui/page";
import { Picker } from "@/ui/picker";
import { Empty, Pending } from "@/ui/status";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { Sunrise } from "lucide-react";
import { useEffect, useState } from "react";
import { markRead, useAbsence } from "./absence";
import { countOf, Group } from "./group";

const lastDays = [1, 7].map((count) => ({ value: String(count), label: t("{count} day|{count} days", { count }) }));
const periods = [{ value: "", label: t("Since your last visit") }, ...lastDays];

export function ReportPage() {
  const { project, days = "" } = useSearch({ from: "/app/report" });
  const navigate = useNavigate();
  const change = (next: { project?: string; days?: string }) =>
    void navigate({ to: "/report", search: { project, days, ...next } });
  const [me, absence] = [useMe().name, useAbsence()];
  useEffect(() => {
    if (absence?.unread) markRead(me);
  }, [me, absence]);
  const [opened] = useState(Date.now);
  const chosen = lastDays.some(({ value }) => value === days);
  const since = chosen ? new Date(opened - Number(days) * 86_400_000).toISOString() : absence?.since;
  const read = useRead("board.report", { since, lang: language, project }, { keep: true, fresh: true });
  const projects = useProjectOptions(t("All projects"));
  return (
    <Page
      title={chosen ? t("Report") : t("Since you were away")}
      actions={
        <Picker
          label={t("Project")}
          options={projects}
          value={project ?? ""}
          onPick={(project) => change({ project })}
        />
      }
      tools={<Segments label={t("Period")} options={periods} value={days} onChange={(days) => change({ days })} />}
    >
      {read.data ? <Report report={read.data} /> : <Pending {...read} />}
    </Page>
  );
}

function Report({ report }: { report: Schemas["Report"] }) {
  const { needs_you, merged, finished, failed, stuck, in_progress, queued, cost_usd } = report;
  if (!cost_usd && [needs_you, merged, finished, failed, stuck, in_progress, queued].every(({ count }) => !count)) {
    return (
      <Empty
        icon={Sunrise}
        title={t("Nothing to report")}
        text={t("What merged, what failed, what needs you and what it cost will show here.")}
      />
    );
  }
  const figures = [
    [t("Needs you"), countOf(needs_you)],
    [t("Merged#report"), countOf(merged)],
    [t("Stuck#report"), countOf(stuck)],
    [t("Cost"), money(cost_usd)],
  ];
  return (
    <Body>
      <div className="flex flex-col gap-2.5">
        <p className="text-muted">{t("Since {time}", { time: moment(report.since) })}</p>
        <dl className="grid grid-cols-2 gap-3 sm:grid-cols-4">
          {figures.map(([name, figure]) => (
            <div key={name} className="card px-3.5 py-2.5">
              <dt className="text-xs text-muted">{name}</dt>
              <dd className="text-xl font-semibold tabular-nums">{figure}</dd>
            </div>
          ))}
        </dl>
      </div>
      <Group title={t("Needs you")} group={needs_you}>
        <Link to="/inbox" className={buttonClass("primary")}>
          {t("Open the inbox")}
        </Link>
      </Group>
      <Group title={t("Merged#report")} group={merged} />
      <Group title={t("Finished with nothing to merge")} group={finished} />
      <Group title={t("Failed, and why")} group={failed} />
      <Group title={t("Stuck#report")} group={stuck} />
      <Group title={t("In progress")} group={in_progress} />
      <Group title={t("Waiting their turn")} group={queued} />
      <Group title={t("Cost by feature")} group={report.by_feature} />
      <Group title={t("Cost by agent")} group={report.by_agent} />
    </Body>
  );
}
