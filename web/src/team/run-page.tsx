import { refused } from "@/api/call";
import { useRead } from "@/api/query";
import type { Run } from "@/api/types";
import { t } from "@/i18n";
import { compact, duration, moment, money } from "@/i18n/format";
import { runKindNames } from "@/i18n/names";
import { worded } from "@/i18n/wordings";
import { useActivity } from "@/live/apply";
import { TaskLink } from "@/task/link";
import { Button } from "@/ui/button";
import { Missing, PendingPage } from "@/ui/missing";
import { Page } from "@/ui/page";
import { Empty, Note, Pending } from "@/ui/status";
import { useNow } from "@/ui/time";
import { Link, useParams } from "@tanstack/react-router";
import { ScrollText } from "lucide-react";
import { useMemo, useState } from "react";
import { RunActions } from "./run-actions";
import { RunState } from "./run-row";
import { foldEntries } from "./steps";
import { Step, useTranscript } from "./transcript";

export function RunPage() {
  const read = useRead("run.get", useParams({ from: "/app/runs/$run" }), { fresh: true });
  if (read.data) return <RunView key={read.data.id} run={read.data} />;
  return refused(read.error, "not_found") ? (
    <Missing
      title={t("There is no such run")}
      text={t("This run does not exist, was removed by the retention setting, or is in a project that you cannot see.")}
    />
  ) : (
    <PendingPage title={t("Transcript")} read={read} />
  );
}

const stepsAtOnce = 200;

function RunView({ run }: { run: Run }) {
  const transcript = useTranscript(run.id);
  const steps = useMemo(() => foldEntries(transcript.data ?? []), [transcript.data]);
  const [shown, setShown] = useState(stepsAtOnce);
  const activity = useActivity(run);
  const { input_tokens = 0, output_tokens = 0, cost_usd } = activity?.usage ?? run.usage;
  const agent = activity?.agent ?? run.agent;
  const now = useNow();
  const seconds = Math.max(0, ((run.ended_at ? Date.parse(run.ended_at) : now) - Date.parse(run.started_at)) / 1000);
  const facts = [
    runKindNames[run.kind],
    moment(run.started_at),
    seconds >= 1 && duration(seconds),
    input_tokens + output_tokens > 0 &&
      t("Tokens: {input} in, {output} out", { input: compact(input_tokens), output: compact(output_tokens) }),
    cost_usd && money(cost_usd),
    agent?.model,
    agent?.program !== "command" && [agent?.program, agent?.version].filter(Boolean).join(" "),
    agent && t("Runner {version}", { version: agent.runner_version }),
  ];
  const tools = (
    <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-muted md:px-2">
      <RunState run={run} />
      {run.task && <TaskLink task={run.task} />}
      {facts.filter(Boolean).join(" · ")}
    </p>
  );
  return (
    <Page
      title={t("Transcript")}
      parent={
        <Link to="/team/$member" params={{ member: run.member }}>
          {run.member}
        </Link>
      }
      actions={<RunActions run={run} />}
      tools={tools}
    >
      {/* A reversed column stays at its end as it grows, unless the reader has scrolled up. */}
      <div
        role="log"
        aria-label={t("Transcript")}
        aria-live="off"
        tabIndex={0}
        className="flex min-h-0 flex-1 flex-col-reverse overflow-y-auto -outline-offset-2"
      >
        <div className="mx-auto flex w-full max-w-208 flex-[1_0_auto] flex-col px-4 py-6 md:px-8">
          {!transcript.data && <Pending {...transcript} />}
          {transcript.data?.length === 0 && (
            <Empty
              icon={ScrollText}
              title={t("No steps recorded")}
              text={
                run.state === "ended"
                  ? t("A transcript is kept for 30 days, unless it quotes something that is erased before then.")
                  : t("An agent's words, thoughts and tool calls show here as they happen.")
              }
            />
          )}
          {steps.length > shown && <Button onClick={() => setShown(shown + stepsAtOnce)}>{t("Show earlier")}</Button>}
          {steps.slice(-shown).map((step) => (
            <Step key={step.index} step={step} />
          ))}
          {run.reason && (
            <div className="mt-3">
              <Note tone={run.end_reason === "failed" ? "warn" : "plain"}>{worded(run.wording, run.reason)}</Note>
            </div>
          )}
        </div>
      </div>
    </Page>
  );
}
