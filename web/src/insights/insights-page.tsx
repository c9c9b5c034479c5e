import { useRead } from "@/api/query";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { compact, duration, money, percent } from "@/i18n/format";
import { useProjectOptions } from "@/task/pickers";
import { Avatar } from "@/ui/avatar";
import { Segments } from "@/ui/field";
import { Body, Page, Section } from "@/ui/page";
import { Picker } from "@/ui/picker";
import { Empty, Pending } from "@/ui/status";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { ChartColumn } from "lucide-react";
import { Chart, type Measure } from "./chart";

const measures: Measure[] = [
  { name: t("Tasks done"), of: (figures) => figures.done, format: compact, colour: "bg-[#686be6]" },
  { name: t("Median cycle time"), of: (figures) => figures.cycle_seconds, format: duration, colour: "bg-[#2f9ad0]" },
  {
    name: t("Sent back"),
    of: (figures) => figures.rejected / Math.max(figures.submitted, figures.rejected, 1),
    format: percent,
    colour: "bg-[#e5604d]",
  },
  { name: t("Cost"), of: (figures) => figures.cost_usd, format: money, colour: "bg-[#25a565]" },
];
const periods = [7, 30, 90].map((count) => ({ value: String(count), label: t("{count} day|{count} days", { count }) }));

export function InsightsPage() {
  const search = useSearch({ from: "/app/insights" });
  const navigate = useNavigate();
  const change = (next: typeof search) => void navigate({ to: "/insights", search: { ...search, ...next } });
  const days = search.days ?? "30";
  const read = useRead("board.insights", { project: search.project, days: Number(days) }, { keep: true });
  const insights = read.data;
  const actions = (
    <Picker
      label={t("Project")}
      options={useProjectOptions(t("All projects"))}
      value={search.project ?? ""}
      onPick={(project) => change({ project })}
    />
  );
  return (
    <Page
      title={t("Insights")}
      actions={actions}
      tools={<Segments label={t("Period")} options={periods} value={days} onChange={(days) => change({ days })} />}
    >
      {!insights ? (
        <Pending {...read} />
      ) : insights.total.runs + insights.total.done === 0 ? (
        <Empty
          icon={ChartColumn}
          title={t("Nothing to measure yet")}
          text={t("Throughput, cycle time, rework and cost show here once work has begun.")}
        />
      ) : (
        <Body wide>
          <div className="grid gap-3 md:grid-cols-2">
            {measures.map((measure) => (
              <Chart key={measure.name} measure={measure} insights={insights} />
            ))}
          </div>
          <ByMember members={insights.members} />
        </Body>
      )}
    </Page>
  );
}

function ByMember({ members }: { members: Schemas["MemberFigures"][] }) {
  if (members.length === 0) return null;
  return (
    <Section title={t("By member")}>
      <div tabIndex={0} className="card overflow-x-auto">
        <table className="w-full text-left whitespace-nowrap tabular-nums [&_:is(td,th)]:px-4 [&_:is(td,th)]:py-2.5">
          <thead className="text-xs text-muted [&_th]:font-medium">
            <tr>
              {[t("Member"), ...measures.map((measure) => measure.name), t("Runs"), t("Tokens")].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {members.map((figures) => (
              <tr key={figures.member} className="border-t">
                <th scope="row" className="font-medium">
                  <span className="flex items-center gap-2">
                    <Avatar name={figures.member} /> {figures.member}
                  </span>
                </th>
                {measures.map(({ name, of, format, colour }) => (
                  <td key={name}>
                    {format(of(figures))}
                    <div
                      className={`mt-1 h-1 rounded-full ${colour}`}
                      style={{ width: `${(80 * of(figures)) / (Math.max(...members.map(of)) || 1)}px` }}
                    />
                  </td>
                ))}
                <td>{compact(figures.runs)}</td>
                <td>{compact(figures.input_tokens + figures.output_tokens)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}
