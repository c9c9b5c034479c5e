import type { Review, TaskDetail } from "@/api/types";
import { Attachments } from "@/files/attachments";
import { t } from "@/i18n";
import { checkNames } from "@/i18n/names";
import { worded } from "@/i18n/wordings";
import { Avatar } from "@/ui/avatar";
import { Markdown } from "@/ui/markdown";
import { Section } from "@/ui/page";
import { Badge } from "@/ui/status";
import { Ago } from "@/ui/time";
import { ChevronRight } from "lucide-react";
import { isRepeating, RetryCheck } from "./retry";

export const checkTones = { pass: "good", fail: "bad", inconclusive: "warn" } as const;

/** The checks that have reported, and those that the policy still awaits. */
export function Checks({ task }: { task: TaskDetail }) {
  const awaited =
    task.status === "in_review"
      ? task.effective_policy.checks.filter((name) => !task.checks.some((check) => check.name === name))
      : [];
  if (task.checks.length + awaited.length === 0) return null;
  return (
    <Section title={t("Checks")}>
      <div className="card divide-y">
        {task.checks.map((check) => (
          <details key={check.name} open={check.state === "fail"} className="group">
            <summary className="flex h-10 list-none items-center gap-2 px-3">
              <ChevronRight className="size-3.5 text-muted group-open:rotate-90" />
              <span className="truncate font-medium">{check.job ?? check.name}</span>
              <code className="mr-auto text-xs text-muted">{check.head.slice(0, 7)}</code>
              {task.mr && check.head !== task.mr.head && <Badge>{t("Earlier commit")}</Badge>}
              {isRepeating(task, check) ? (
                <Badge>{t("Runs again")}</Badge>
              ) : (
                <Badge tone={checkTones[check.state]}>{checkNames[check.state]}</Badge>
              )}
            </summary>
            <div className="flex flex-col gap-2 px-3 pb-3">
              <div className="flex flex-wrap items-center gap-3 empty:hidden">
                <RetryCheck task={task} check={check} />
                {check.url && (
                  <a href={check.url} target="_blank" rel="noreferrer" className="link">
                    {t("Open the job")}
                  </a>
                )}
              </div>
              <pre tabIndex={0} className="output max-h-80 overflow-y-auto">
                {check.output || t("No output.")}
              </pre>
              <Attachments files={check.evidence} />
            </div>
          </details>
        ))}
        {awaited.map((name) => (
          <div key={name} className="flex h-10 items-center justify-between pr-3 pl-8.5 font-medium">
            {name}
            <Badge>{t("Waiting")}</Badge>
          </div>
        ))}
      </div>
    </Section>
  );
}

export function Reviews({ task }: { task: TaskDetail }) {
  if (task.reviews.length === 0) return null;
  return (
    <Section title={t("Reviews")}>
      <ul className="card divide-y">
        {task.reviews.map((review, index) => (
          <Verdict key={index} review={review} current={review.revision === task.revision} />
        ))}
      </ul>
    </Section>
  );
}

export function Verdict({ review, current }: { review: Review; current: boolean }) {
  const name = review.member || "Team Board";
  return (
    <li className="flex flex-col gap-2 p-3">
      <div className="flex flex-wrap items-center gap-2">
        <Avatar name={name} />
        <span className="font-medium">{name}</span>
        {review.verdict === "approve" ? (
          <Badge tone="good">{t("Approved")}</Badge>
        ) : (
          <Badge tone="bad">{t("Changes requested")}</Badge>
        )}
        <span className="mr-auto text-xs text-muted">{!current && t("Earlier revision")}</span>
        <Ago time={review.at} />
      </div>
      {review.comment && <Markdown text={worded(review.wording, review.comment)} />}
      {review.lines.map((line, index) => (
        <div key={index} className="border-l-2 border-edge pl-3">
          <code className="text-xs wrap-anywhere text-muted">
            {`${line.path}:${line.line}`} {line.old && t("(deleted line)")}
          </code>
          <Markdown text={line.text} />
        </div>
      ))}
    </li>
  );
}
