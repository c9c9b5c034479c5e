import { useAll, useRead } from "@/api/query";
import { useMay, useTaskRights } from "@/api/rights";
import { useProject } from "@/api/team";
import type { TaskDetail } from "@/api/types";
import { AskBody } from "@/ask/body";
import { Thread } from "@/chat/thread";
import { Attachments } from "@/files/attachments";
import { t } from "@/i18n";
import { ArchivedBadge } from "@/project/tabs";
import { Checks, Reviews } from "@/review/record";
import { Rounds } from "@/review/rounds";
import { UnsentNotes } from "@/review/unsent";
import { isClosed } from "@/task/actions";
import { newTask } from "@/task/new-task";
import { NextStep } from "@/task/next-step";
import { TaskRow } from "@/task/row";
import { Button, buttonClass } from "@/ui/button";
import { copy } from "@/ui/copy";
import { openDialog } from "@/ui/dialog";
import { Markdown } from "@/ui/markdown";
import { Menu } from "@/ui/menu";
import { PendingPage } from "@/ui/missing";
import { Body, Page, Section } from "@/ui/page";
import { Pending, Progress } from "@/ui/status";
import { SteadyList } from "@/ui/steady/list";
import { Link, useParams } from "@tanstack/react-router";
import { Eraser, FileDiff, Hand, Link2, ListPlus, Plus, SlidersHorizontal, Undo2 } from "lucide-react";
import { lazy, Suspense } from "react";
import { purgeHistory } from "./purge";
import { Rail } from "./rail";
import { Revert } from "./revert";
import { editRouting } from "./routing";
import { TaskText } from "./text";

const TaskGraph = lazy(async () => ({ default: (await import("./graph")).TaskGraph }));

export function TaskPage() {
  const key = useParams({ from: "/app/tasks/$task" }).task.toUpperCase();
  const read = useRead("task.get", { task: key });
  return read.data ? <TaskView key={key} task={read.data} /> : <PendingPage title={key} read={read} />;
}

function TaskView({ task }: { task: TaskDetail }) {
  const { known, may } = useTaskRights(task);
  const asks = useAll("ask.list", { task: task.key, state: "open" }).items;
  const mayPurge = useMay("task.purge_history");
  const project = useProject(task.project);
  const addSubtask = () => newTask({ project: task.project, parent: task.key });
  const parent = (
    <Link to="/projects/$project" params={{ project: task.project }}>
      {project?.name ?? task.project}
    </Link>
  );
  const actions = (
    <>
      {project?.archived && <ArchivedBadge />}
      {task.revision && (
        <Link
          to="/tasks/$task/review"
          params={{ task: task.key }}
          aria-keyshortcuts="r"
          className={buttonClass(task.status === "in_review" ? "primary" : "plain")}
        >
          <FileDiff />
          {task.status === "in_review" ? t("Review#verb") : t("Changes")}
        </Link>
      )}
      <NextStep task={task} />
      <Menu
        label={t("More")}
        actions={[
          { name: t("Copy link"), icon: Link2, run: () => copy(location.href) },
          may("add_subtask") && { name: t("Add subtask"), icon: ListPlus, run: addSubtask },
          may("edit") && { name: t("Routing and policy"), icon: SlidersHorizontal, run: () => editRouting(task) },
          may("revert") && { name: t("Revert"), icon: Undo2, run: () => openDialog(<Revert task={task} />) },
          mayPurge && { name: t("Erase earlier texts"), icon: Eraser, run: () => purgeHistory(task.key) },
        ]}
      />
    </>
  );
  // Controls that came later would push the rest aside.
  if (!known)
    return (
      <Page title={task.key}>
        <Pending />
      </Page>
    );
  return (
    <Page title={task.key} tab={`${task.key} ${task.title}`} parent={parent} actions={actions}>
      <Body wide>
        <div className="grid grid-cols-1 gap-8 lg:grid-cols-[minmax(0,1fr)_17rem] lg:grid-rows-[auto_1fr] lg:gap-x-12">
          <UnsentNotes task={task} />
          <TaskText task={task} />
          <Rail task={task} />
          <div className="flex min-w-0 flex-col gap-8">
            <SteadyList
              items={asks}
              keyOf={(ask) => ask.id}
              goneNote={t("This no longer needs you.")}
              className="flex flex-col gap-8"
            >
              {(ask) => (
                <section
                  aria-label={t("Waits for an answer")}
                  className="flex flex-col gap-3 rounded-lg border border-warn/30 bg-warn/5 p-4"
                >
                  <p className="flex items-center gap-2 font-medium text-warn">
                    <Hand />
                    {ask.to
                      ? t("{name} asks {to} first. You can answer too.", { name: ask.from, to: ask.to })
                      : t("{name} needs an answer", { name: ask.from ?? "Team Board" })}
                  </p>
                  <AskBody ask={ask} />
                </section>
              )}
            </SteadyList>
            <Attachments files={task.attachments} />
            {task.result && (
              <Section title={t("Result")} card>
                <Markdown text={task.result} />
                <Rounds task={task} />
                <Attachments files={task.submitted} />
              </Section>
            )}
            {task.children.length > 0 && <Subtasks task={task} onAdd={may("add_subtask") ? addSubtask : undefined} />}
            {(task.depends_on.length > 0 || task.children.some((child) => child.depends_on.length > 0)) && (
              <Suspense>
                <TaskGraph task={task} />
              </Suspense>
            )}
            <Checks task={task} />
            <Reviews task={task} />
            <Thread task={task} />
          </div>
        </div>
      </Body>
    </Page>
  );
}

function Subtasks({ task, onAdd }: { task: TaskDetail; onAdd?: () => void }) {
  const done = task.children.filter(isClosed).length;
  const summary = t("{done} of {total}", { done, total: task.children.length });
  const actions = (
    <>
      <span className="text-xs text-muted">{summary}</span>
      <Progress label={summary} share={done / task.children.length} />
      {onAdd && <Button icon={Plus} label={t("Add subtask")} onClick={onAdd} />}
    </>
  );
  return (
    <Section title={t("Subtasks")} actions={actions}>
      <SteadyList items={task.children} keyOf={(child) => child.key} className="card divide-y overflow-hidden">
        {(child) => <TaskRow task={child} />}
      </SteadyList>
    </Section>
  );
}
