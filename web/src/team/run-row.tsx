import type { Run } from "@/api/types";
import { money } from "@/i18n/format";
import { doingNames, endNames, runKindNames } from "@/i18n/names";
import { worded } from "@/i18n/wordings";
import { Doing } from "@/task/doing";
import { Avatar } from "@/ui/avatar";
import { Badge, Pulse, type Tone } from "@/ui/status";
import { Ago } from "@/ui/time";
import { Link } from "@tanstack/react-router";

const tones: Partial<Record<string, Tone>> = { failed: "bad", expired: "warn", asked: "warn" };

export function RunState({ run }: { run: Run }) {
  if (run.end_reason) return <Badge tone={tones[run.end_reason]}>{endNames[run.end_reason]}</Badge>;
  return (
    <Badge tone="good">
      <Pulse />
      {doingNames[run.kind]}
    </Badge>
  );
}

/** A link to a run's transcript, named by whichever of its member and its task the page does not show. */
export function RunRow({ run, by }: { run: Run; by: "member" | "task" }) {
  return (
    <Link
      to="/runs/$run"
      params={{ run: run.id }}
      className="flex flex-col gap-0.5 rounded-md px-2 py-1.5 hover:bg-hover"
    >
      <span className="flex items-center gap-2">
        {by === "member" && <Avatar name={run.member} />}
        <span className="mr-auto truncate font-medium">{run[by] ?? runKindNames[run.kind]}</span>
        {run.state === "ended" ? <RunState run={run} /> : <Ago time={run.started_at} />}
      </span>
      {run.state === "live" ? (
        <Doing run={run} />
      ) : (
        <span className="truncate text-xs text-muted">
          {runKindNames[run.kind]} · <Ago time={run.started_at} />
          {[run.agent?.model, run.usage.cost_usd && money(run.usage.cost_usd), worded(run.wording, run.reason)].map(
            (part) => (part ? ` · ${part}` : ""),
          )}
        </span>
      )}
    </Link>
  );
}
