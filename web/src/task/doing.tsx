import { useAll } from "@/api/query";
import { useLiveRuns } from "@/api/team";
import type { Run, Task } from "@/api/types";
import { t } from "@/i18n";
import { doingNames } from "@/i18n/names";
import { useActivity } from "@/live/apply";
import { Pulse } from "@/ui/status";
import { clsx } from "clsx";
import { Hand, Hourglass } from "lucide-react";
import { firstWait, needsPerson, neglected, unattendedText, waitText } from "./waits";

/** One line on what is happening to a task this second, or on why nothing is. */
export function TaskNow({ task }: { task: Task }) {
  // A person's run has no lease, and no steps to show.
  const run = useLiveRuns().find((run) => run.task === task.key && run.lease_expires_at);
  const wait = firstWait(task);
  if (run) return <Doing run={run} />;
  const text = wait ? waitText(wait) : unattendedText(task);
  if (!text) return null;
  const pressing = wait ? needsPerson(wait) : neglected(task);
  const Icon = pressing ? Hand : Hourglass;
  return (
    <span
      title={text}
      className={clsx("flex min-w-0 items-center gap-1.5 text-xs", pressing ? "text-warn" : "text-muted")}
    >
      <Icon className="size-3" />
      <span className="truncate">{text}</span>
    </span>
  );
}

export function Doing({ run }: { run: Run }) {
  const step = useActivity(run)?.activity ?? run.activity;
  if (useAll("ask.list", { state: "open" }).items.some((ask) => ask.run === run.id)) {
    return (
      <span className="flex items-center gap-1.5 text-xs text-warn">
        <Hand className="size-3" />
        {t("Waits for permission")}
      </span>
    );
  }
  return (
    <span className="flex min-w-0 items-center gap-1.5 text-xs">
      <span className="flex shrink-0 items-center gap-1.5 pl-0.5 font-medium text-good">
        <Pulse />
        {doingNames[run.kind]}
      </span>
      <span title={step} className="truncate text-muted">
        {step}
      </span>
    </span>
  );
}
