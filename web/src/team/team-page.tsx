import { useRead } from "@/api/query";
import { useMay, useMayOnBoard } from "@/api/rights";
import { useLiveRuns, useMembers } from "@/api/team";
import type { Member, Run } from "@/api/types";
import { t } from "@/i18n";
import { Doing } from "@/task/doing";
import { TaskLink } from "@/task/link";
import { Button } from "@/ui/button";
import { Body, Page, Section } from "@/ui/page";
import { Empty } from "@/ui/status";
import { Link } from "@tanstack/react-router";
import { Bot, Plus, UserPlus } from "lucide-react";
import { addAgent, invite } from "./dialogs";
import { MemberHeading } from "./member-heading";
import { boardPause } from "./pause";
import { RunnerProblems } from "./problems";
import { RunActions } from "./run-actions";

export function TeamPage() {
  const everyone = useMembers();
  const members = everyone.filter((member) => !member.disabled);
  const runs = useLiveRuns();
  const mayAdd = useMay("member.create");
  const pause = boardPause(useRead("board.get", {}).data?.paused);
  const list = (kind: Member["kind"]) => (
    <ul className="card divide-y">
      {members
        .filter((member) => member.kind === kind)
        .map((member) => (
          <li key={member.name} aria-label={member.name} className="flex flex-col gap-2 p-3.5">
            <MemberHeading member={member} />
            {runs
              .filter((run) => run.member === member.name)
              .map((run) => (
                <LiveRun key={run.id} run={run} />
              ))}
          </li>
        ))}
    </ul>
  );
  const has = (kind: Member["kind"]) => members.some((member) => member.kind === kind);
  return (
    <Page
      title={t("Team")}
      actions={
        useMayOnBoard("pause") && (
          <Button icon={pause.icon} onClick={pause.run}>
            {pause.name}
          </Button>
        )
      }
    >
      <Body>
        <RunnerProblems members={members} />
        <Section
          title={t("Agents")}
          actions={
            mayAdd && (
              <Button look="primary" icon={Plus} onClick={addAgent}>
                {t("Add agent")}
              </Button>
            )
          }
        >
          {has("agent") ? (
            list("agent")
          ) : (
            <div className="card">
              <Empty
                icon={Bot}
                title={t("No agents yet")}
                text={t("Paste one command on any machine, and it joins the team.")}
              />
            </div>
          )}
        </Section>
        <Section
          title={t("People")}
          actions={
            mayAdd && (
              <Button icon={UserPlus} onClick={invite}>
                {t("Invite a person")}
              </Button>
            )
          }
        >
          {list("human")}
        </Section>
        {has("bridge") && <Section title={t("Bridges")}>{list("bridge")}</Section>}
        <Disabled members={everyone.filter((member) => member.disabled)} />
      </Body>
    </Page>
  );
}

/** They stay folded away, for whoever may enable or delete them. */
function Disabled({ members }: { members: Member[] }) {
  if (!useMay("member.delete") || members.length === 0) return null;
  return (
    <details>
      <summary className="cursor-pointer font-medium text-muted">
        {t("Disabled members: {count}", { count: members.length })}
      </summary>
      <ul className="card mt-3 divide-y">
        {members.map((member) => (
          <li key={member.name} aria-label={member.name} className="p-3.5">
            <MemberHeading member={member} />
          </li>
        ))}
      </ul>
    </details>
  );
}

function LiveRun({ run }: { run: Run }) {
  const task = useRead("task.get", { task: run.task ?? "" }, { enabled: !!run.task }).data;
  return (
    <div className="flex items-center gap-2 rounded-md bg-sunken py-2 pr-2 pl-3 sm:ml-12">
      <div className="flex min-w-0 flex-1 flex-col gap-0.5">
        {run.task && (
          <TaskLink task={run.task} className="truncate font-medium hover:underline">
            <span className="font-normal text-muted">{run.task}</span> {task?.title}
          </TaskLink>
        )}
        <Link to="/runs/$run" params={{ run: run.id }} title={t("Transcript")} className="hover:underline">
          <Doing run={run} />
        </Link>
      </div>
      <RunActions run={run} />
    </div>
  );
}
