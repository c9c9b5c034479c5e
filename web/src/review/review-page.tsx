import { useRead } from "@/api/query";
import { useTaskRights } from "@/api/rights";
import { useMe } from "@/api/team";
import type { TaskDetail } from "@/api/types";
import { t } from "@/i18n";
import { statusNames } from "@/i18n/names";
import { TaskNow } from "@/task/doing";
import { StatusIcon } from "@/task/icons";
import { TaskLink } from "@/task/link";
import { Avatar } from "@/ui/avatar";
import { Button } from "@/ui/button";
import { Copyable } from "@/ui/copy";
import { Markdown } from "@/ui/markdown";
import { PendingPage } from "@/ui/missing";
import { Body, Page, Section } from "@/ui/page";
import { Badge, Empty, Note } from "@/ui/status";
import { useNavigate, useParams } from "@tanstack/react-router";
import { FileDiff, GitBranch } from "lucide-react";
import { useState } from "react";
import { Changes, useChanges } from "./changes";
import { Criteria } from "./criteria";
import { Parts } from "./parts";
import { Plan } from "./plan";
import { Checks, Reviews } from "./record";
import { Rounds } from "./rounds";
import { UnsentNotes } from "./unsent";
import { VerdictForm } from "./verdict";

export function ReviewPage() {
  const key = useParams({ from: "/app/tasks/$task/review" }).task.toUpperCase();
  const read = useRead("task.get", { task: key }, { fresh: true });
  const task = read.data;
  if (!task || !read.isFetchedAfterMount) return <PendingPage title={t("Review")} read={read} />;
  const status = (
    <Badge>
      <StatusIcon status={task.status} />
      {statusNames[task.status]}
    </Badge>
  );
  return (
    <Page
      title={t("Review")}
      tab={`${t("Review")} ${key}`}
      parent={<TaskLink task={key} className="" />}
      actions={status}
    >
      {task.revision ? (
        <Revision key={key} task={task} latest={task.revision} />
      ) : (
        <Empty
          icon={FileDiff}
          title={t("Nothing to review yet")}
          text={t("The work shows here once it is submitted.")}
        />
      )}
    </Page>
  );
}

function Revision({ task, latest }: { task: TaskDetail; latest: string }) {
  // A newer revision never slips in under the reader: they must ask for it.
  const [revision, setRevision] = useState(latest);
  const me = useMe().name;
  const lastReviewed = task.reviews.findLast(
    (review) => review.member === me && review.revision !== revision,
  )?.revision;
  const changes = useChanges(task, revision);
  const stale = revision !== latest || (!!changes.data?.revision && changes.data.revision !== revision);
  const open = useTaskRights(task).may("reject") && task.status === "in_review";
  const navigate = useNavigate();
  return (
    <>
      <Body wide>
        <div className="flex flex-col gap-2">
          <h2 className="text-xl font-semibold tracking-tight wrap-anywhere">{task.title}</h2>
          <div className="flex flex-wrap items-center gap-x-4 gap-y-1 text-xs text-muted">
            {task.last_holder && (
              <span className="flex items-center gap-1.5">
                <Avatar name={task.last_holder} />
                {task.last_holder}
              </span>
            )}
            {task.mr && (
              <span className="flex items-center gap-1.5 font-mono wrap-anywhere">
                <GitBranch className="size-3.5" />
                {`${task.mr.branch} → ${task.mr.base_branch} · ${task.mr.head.slice(0, 7)}`}
              </span>
            )}
            <TaskNow task={task} />
          </div>
        </div>
        {task.feature && task.description && (
          <Section title={t("The request")}>
            <Markdown text={task.description} />
          </Section>
        )}
        <div className="grid gap-6 lg:auto-cols-fr lg:grid-flow-col">
          <Section title={t("Result")}>
            {task.result ? <Markdown text={task.result} /> : <p className="text-muted">{t("No description.")}</p>}
            <Rounds task={task} />
          </Section>
          {task.acceptance && (
            <Section title={t("Acceptance criteria")}>
              <Criteria task={task} />
            </Section>
          )}
        </div>
        <Plan task={task} />
        <Parts task={task} />
        <Checks task={task} />
        <Reviews task={task} />
        {task.mr && (
          <Section title={t("Try it on your machine")} text={t("Run this inside your clone of the repository.")}>
            <Copyable label={t("Try it on your machine")} text={`teamboard checkout ${task.key}`} />
          </Section>
        )}
        <Changes key={revision} task={task} revision={revision} since={lastReviewed} commentable={open && !stale} />
      </Body>
      <div className="flex shrink-0 flex-col gap-2 border-t bg-sunken p-3 empty:hidden">
        {stale && (
          <Note tone="warn">
            <div role="alert" className="flex flex-wrap items-center justify-between gap-2">
              {t("A newer revision was submitted while you were reading.")}
              <Button className="text-ink" onClick={() => setRevision(latest)}>
                {t("Show it")}
              </Button>
            </div>
          </Note>
        )}
        {open ? (
          <VerdictForm
            task={task}
            revision={revision}
            disabled={stale || changes.isLoading}
            onDone={() => navigate({ to: "/tasks/$task", params: { task: task.key } })}
          />
        ) : (
          <UnsentNotes task={task} />
        )}
      </div>
    </>
  );
}
