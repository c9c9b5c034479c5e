import { useRead } from "@/api/query";
import type { Task, TaskDetail } from "@/api/types";
import { Attachments } from "@/files/attachments";
import { t } from "@/i18n";
import { checkNames, statusNames } from "@/i18n/names";
import { StatusIcon } from "@/task/icons";
import { TaskLink } from "@/task/link";
import { Markdown } from "@/ui/markdown";
import { Section } from "@/ui/page";
import { Badge, Pending } from "@/ui/status";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { Criteria } from "./criteria";
import { checkTones, Verdict } from "./record";
import { Rounds } from "./rounds";

/** Parts past this many start folded, since each one that is open costs a read. */
const mostUnfolded = 12;

const partsOf = (task: TaskDetail) =>
  task.children.filter((child) => !child.draft && !task.earlier_parts?.includes(child.key));

/** What a feature is made of, and how each part was judged while nobody watched. */
export function Parts({ task }: { task: TaskDetail }) {
  if (!task.feature || partsOf(task).length === 0) return null;
  return (
    <Section title={t("Parts")}>
      <PartList parts={partsOf(task)} unfolded={mostUnfolded} />
    </Section>
  );
}

function PartList({ parts, unfolded }: { parts: Task[]; unfolded: number }) {
  return (
    <div className="card divide-y">
      {parts.map((part, index) => (
        <Part key={part.key} part={part} unfolded={index < unfolded && part.status !== "cancelled"} />
      ))}
    </div>
  );
}

function Part({ part, unfolded }: { part: Task; unfolded: boolean }) {
  const [open, setOpen] = useState(unfolded);
  const read = useRead("task.get", { task: part.key }, { enabled: open });
  return (
    <details
      open={open}
      onToggle={(event) => event.target === event.currentTarget && setOpen(event.currentTarget.open)}
    >
      <summary className="flex min-h-10 list-none items-center gap-2 px-3 py-1.5">
        <ChevronRight className={open ? "size-3.5 rotate-90 text-muted" : "size-3.5 text-muted"} />
        <span className="shrink-0 text-xs text-muted tabular-nums">{part.key}</span>
        <span className="mr-auto font-medium wrap-anywhere">{part.title}</span>
        <Badge>
          <StatusIcon status={part.status} />
          {statusNames[part.status]}
        </Badge>
      </summary>
      {open && (
        <div className="flex flex-col gap-3 px-3 pb-3 sm:pl-8.5">
          {read.data ? <Record part={read.data} /> : <Pending {...read} />}
        </div>
      )}
    </details>
  );
}

function Record({ part }: { part: TaskDetail }) {
  return (
    <>
      {part.result && <Markdown text={part.result} />}
      <Rounds task={part} />
      {part.acceptance && (
        <div className="flex flex-col gap-1">
          <p className="text-xs font-medium text-muted">{t("Acceptance criteria")}</p>
          <Criteria task={part} />
        </div>
      )}
      <Attachments files={[...part.submitted, ...part.checks.flatMap((check) => check.evidence ?? [])]} />
      {part.reviews.length > 0 && (
        <ul className="divide-y rounded-md border">
          {part.reviews.map((review, index) => (
            <Verdict key={index} review={review} current={review.revision === part.revision} />
          ))}
        </ul>
      )}
      {partsOf(part).length > 0 && <PartList parts={partsOf(part)} unfolded={0} />}
      <div className="flex flex-wrap items-center gap-2">
        {part.checks.map((check) => (
          <Badge key={check.name} tone={checkTones[check.state]}>{`${check.name}: ${checkNames[check.state]}`}</Badge>
        ))}
        <TaskLink task={part.key} className="link ml-auto text-xs">
          {t("Open {task}", { task: part.key })}
        </TaskLink>
      </div>
    </>
  );
}
