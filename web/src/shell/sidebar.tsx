import { useMay, useMayIn, useMayOnBoard } from "@/api/rights";
import { useInbox, useLiveRuns, useMe, useProjects, useTeam } from "@/api/team";
import { signOut } from "@/auth/sign-out";
import { t } from "@/i18n";
import { doingNames } from "@/i18n/names";
import { newProject } from "@/project/dialogs";
import { ProjectMark } from "@/project/mark";
import { useAbsence } from "@/report/absence";
import { newTask } from "@/task/new-task";
import { addAgent } from "@/team/dialogs";
import { Avatar } from "@/ui/avatar";
import { Button } from "@/ui/button";
import { closeDialog } from "@/ui/dialog";
import { Menu } from "@/ui/menu";
import { Pulse } from "@/ui/status";
import { Link } from "@tanstack/react-router";
import { ChevronsUpDown, Keyboard, LogOut, Pause, Plus, Search, SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { openPalette } from "./palette";
import { places } from "./places";
import { showShortcuts } from "./shortcuts";

const row =
  "flex h-7.5 shrink-0 items-center gap-2.5 rounded-md px-2 font-medium text-muted -outline-offset-2 hover:bg-hover hover:text-ink data-[status=active]:bg-hover data-[status=active]:text-ink pointer-coarse:h-10";

export function Sidebar() {
  const me = useMe();
  const [mayAddProject, mayAddAgent] = [useMayOnBoard("create_project"), useMay("member.create")];
  const projects = useProjects();
  const mayWrite = useMayIn(undefined, "create_task");
  const inbox = useInbox().data;
  const absence = useAbsence();
  return (
    <nav
      aria-label={t("Main")}
      className="flex min-h-0 min-w-0 flex-1 flex-col p-2.5"
      onClick={(event) => (event.target as Element).closest("a") && closeDialog()}
    >
      <div className="mb-2 flex h-10 shrink-0 items-center gap-0.5">
        <Link to="/" className="mr-auto flex items-center gap-2 rounded-md px-1.5 text-base font-semibold">
          <img src="/icon.svg" alt="" className="size-5" />
          Team Board
        </Link>
        <Button icon={Search} label={t("Search")} onClick={openPalette} />
        {mayWrite && <Button icon={SquarePen} look="plain" label={t("Write a task")} onClick={() => newTask()} />}
      </div>
      <div className="flex min-h-0 flex-1 flex-col gap-px overflow-y-auto">
        {places.map((place) => (
          <Link key={place.to} to={place.to} activeOptions={{ exact: true, includeSearch: false }} className={row}>
            <place.icon />
            <span className="flex-1 truncate">{place.name}</span>
            {place.to === "/inbox" && !!inbox?.count && (
              <span className="min-w-5 rounded-full bg-brand px-1.5 text-center text-xs leading-4.5 text-white tabular-nums">
                {inbox.count}
              </span>
            )}
            {place.to === "/report" && absence?.since && absence.unread && (
              <span role="img" aria-label={t("Since you were away")} className="mr-1.5 size-2 rounded-full bg-brand" />
            )}
            {place.to === "/chat" && !!inbox?.unread && (
              <span className="min-w-5 text-center text-xs text-ink tabular-nums">
                {inbox.unread > 99 ? "99+" : inbox.unread}
              </span>
            )}
          </Link>
        ))}
        <Heading title={t("Projects")}>
          {mayAddProject && <Button icon={Plus} label={t("New project")} onClick={newProject} />}
        </Heading>
        {projects.map((project) => (
          <Link key={project.key} to="/projects/$project" params={{ project: project.key }} className={row}>
            <ProjectMark project={project.key} />
            <span className="flex-1 truncate">{project.name}</span>
            {project.paused && <Pause aria-label={t("Paused")} className="size-3.5 text-warn" />}
          </Link>
        ))}
        <Heading title={t("Agents")}>
          {mayAddAgent && <Button icon={Plus} label={t("New agent")} onClick={addAgent} />}
        </Heading>
        <Agents />
      </div>
      <Menu
        label={t("Account")}
        trigger={
          <button type="button" className={`${row} mt-2`}>
            <Avatar name={me.name} />
            <span className="flex-1 truncate text-left">{me.name}</span>
            <ChevronsUpDown className="size-3.5" />
          </button>
        }
        actions={[
          { name: t("Keyboard shortcuts"), icon: Keyboard, run: showShortcuts },
          { name: t("Sign out"), icon: LogOut, run: signOut },
        ]}
      />
    </nav>
  );
}

function Heading({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="mt-3 flex min-h-7.5 shrink-0 items-center justify-between pl-2 text-xs font-medium text-muted">
      {title}
      {children}
    </div>
  );
}

function Agents() {
  const runs = useLiveRuns();
  return useTeam()
    .filter((member) => member.kind === "agent")
    .map(({ name, paused }) => {
      const run = runs.find((run) => run.member === name);
      return (
        <Link key={name} to="/team/$member" params={{ member: name }} className={row}>
          <Avatar name={name} presence />
          <span className="flex-1 truncate">{name}</span>
          {run && (
            <span className="flex items-center gap-1.5 text-xs text-good">
              <Pulse />
              {run.task ?? doingNames[run.kind]}
            </span>
          )}
          {paused && <Pause aria-label={t("Paused")} className="size-3.5 text-warn" />}
        </Link>
      );
    });
}
