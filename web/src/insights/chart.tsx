import type { Schemas } from "@/api/types";
import { day } from "@/i18n/format";
import { useState } from "react";

type Figures = Schemas["Figures"];

export interface Measure {
  name: string;
  of: (figures: Figures) => number;
  format: (value: number) => string;
  colour: string;
}

/** A date without a zone, read at noon so that it stays the same day everywhere. */
const dayName = (date?: string) => date && day(`${date}T12:00`);

/** One measure by day. The headline is the period's, or that of the day under the pointer. */
export function Chart({
  measure: { name, of, format, colour },
  insights: { days, total },
}: {
  measure: Measure;
  insights: Schemas["Insights"];
}) {
  const [pointed, setPointed] = useState<Schemas["DayFigures"]>();
  const highest = Math.max(...days.map(of));
  const spoken = days.filter(of).map((figures) => `${dayName(figures.day)}: ${format(of(figures))}`);
  return (
    <section aria-label={name} className="card p-4">
      <h2 className="font-medium text-muted">{name}</h2>
      <p className="text-2xl font-semibold tracking-tight tabular-nums">
        {format(of(pointed ?? total))}{" "}
        <span className="text-sm font-normal tracking-normal text-muted">{dayName(pointed?.day)}</span>
      </p>
      <p className="h-4 text-right text-xs text-muted">{highest > 0 && format(highest)}</p>
      <div
        role="img"
        aria-label={[name, ...spoken].join("; ")}
        className="flex h-28 border-y [border-top-style:dashed]"
        onPointerLeave={() => setPointed(undefined)}
      >
        {days.map((figures) => (
          <div
            key={figures.day}
            className="flex flex-1 items-end justify-center hover:bg-hover"
            onPointerEnter={() => setPointed(figures)}
          >
            <div
              className={`w-3/4 rounded-t-xs ${colour}`}
              style={{ height: `${(100 * of(figures)) / (highest || 1)}%` }}
            />
          </div>
        ))}
      </div>
      <p className="mt-1.5 flex justify-between text-xs text-muted">
        <span>{dayName(days[0]?.day)}</span>
        <span>{dayName(days.at(-1)?.day)}</span>
      </p>
    </section>
  );
}
