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
import type { ReactNode } from "react";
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
const columns: Measure[] = [
  ...measures,
  {
    name: t("Cost per task"),
    of: (figures) => (figures.done > 0 ? figures.cost_usd / figures.done : 0),
    format: (cost) => (cost > 0 ? money(cost) : "–"),
    colour: "bg-[#25a565]",
  },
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
          <Comparison title={t("By member")} subject={t("Member")} rows={insights.members} name={memberName} />
          <Comparison title={t("By model")} subject={t("Model")} rows={insights.models} name={modelName} />
        </Body>
      )}
    </Page>
  );
}

const memberName = ({ member }: Schemas["MemberFigures"]) => (
  <>
    <Avatar name={member} /> {member}
  </>
);

const modelName = ({ model, program }: Schemas["ModelFigures"]) => (
  <>
    {model} <span className="font-normal text-muted">{program}</span>
  </>
);

interface ComparisonProps<Row> {
  title: string;
  subject: string;
  rows: Row[];
  name: (row: Row) => ReactNode;
}

function Comparison<Row extends Schemas["Figures"]>({ title, subject, rows, name }: ComparisonProps<Row>) {
  if (rows.length === 0) return null;
  return (
    <Section title={title}>
      <div tabIndex={0} className="card overflow-x-auto">
        <table className="w-full text-left whitespace-nowrap tabular-nums [&_:is(td,th)]:px-4 [&_:is(td,th)]:py-2.5">
          <thead className="text-xs text-muted [&_th]:font-medium">
            <tr>
              {[subject, ...columns.map((measure) => measure.name), t("Runs"), t("Tokens")].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((figures, index) => (
              <tr key={index} className="border-t">
                <th scope="row" className="font-medium">
                  <span className="flex items-center gap-2">{name(figures)}</span>
                </th>
                {columns.map(({ name, of, format, colour }) => (
                  <td key={name}>
                    {format(of(figures))}
                    <div
                      className={`mt-1 h-1 rounded-full ${colour}`}
                      style={{ width: `${(80 * of(figures)) / (Math.max(...rows.map(of)) || 1)}px` }}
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
