import { maxCount } from "@/api/limits";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { money } from "@/i18n/format";
import { Section } from "@/ui/page";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

type ReportGroup = Schemas["ReportGroup"];

/** A count, less those that are shown. The server stops counting at its limit. */
export const countOf = ({ count }: ReportGroup, shown = 0) => `${count - shown}${count >= maxCount ? "+" : ""}`;

/** One part of the report. The server words the items, so they read the same here, in a terminal and in a chat. */
export function Group({ title, group, children }: { title: string; group: ReportGroup; children?: ReactNode }) {
  const { count, items } = group;
  if (count === 0) return null;
  return (
    <Section title={title} actions={children}>
      <ul className="card divide-y overflow-hidden">
        {items.map((item, index) => (
          <li key={index}>
            <Item item={item} />
          </li>
        ))}
        {count > items.length && (
          <li className="px-3.5 py-2.5 text-muted">{t("and {count} more", { count: countOf(group, items.length) })}</li>
        )}
      </ul>
    </Section>
  );
}

const row = "flex items-baseline gap-2 px-3.5 py-2.5";

function Item({ item: { task, text, reason, cost_usd: cost } }: { item: Schemas["ReportItem"] }) {
  const words = (
    <>
      {task && <span className="min-w-14 shrink-0 text-xs text-muted tabular-nums">{task}</span>}
      <span className="min-w-0 flex-1 wrap-anywhere">{text}</span>
      {cost && <span className="shrink-0 tabular-nums">{money(cost)}</span>}
    </>
  );
  if (!task) return <div className={row}>{words}</div>;
  return (
    <Link
      to={reason === "review" || reason === "plan" ? "/tasks/$task/review" : "/tasks/$task"}
      params={{ task }}
      data-stop
      className={`${row} -outline-offset-2 hover:bg-hover`}
    >
      {words}
    </Link>
  );
}
