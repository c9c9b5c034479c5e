import { refused } from "@/api/call";
import { useAll } from "@/api/query";
import { useMay, useProjects, useTeam } from "@/api/team";
import { t } from "@/i18n";
import { stored } from "@/live/store";
import { Button, buttonClass } from "@/ui/button";
import { Empty, Pending } from "@/ui/status";
import { Link, Navigate } from "@tanstack/react-router";
import { Box, CircleCheck, Compass } from "lucide-react";
import { addAgent, newProject, newTask } from "./dialogs";
import { Page } from "./page";

export const lastProject = stored<string>("project");

/** Opens the board that was seen last, or starts a new team off. */
export function Home() {
  const projects = useAll("project.list", {});
  if (projects.isPending || projects.error) return <Pending {...projects} />;
  const project = projects.items.find((project) => project.key === lastProject.get()) ?? projects.items[0];
  if (project) return <Navigate to="/projects/$project" params={{ project: project.key }} replace />;
  return (
    <Page title={t("Get started")}>
      <FirstSteps />
    </Page>
  );
}

/** The way from an empty board to a working agent. */
export function FirstSteps({ project }: { project?: string }) {
  const hasAgent = useTeam(project).some((member) => member.kind === "agent");
  const hasProject = useProjects().length > 0;
  if (!useMay("owner")) {
    return (
      <Empty
        icon={Box}
        title={t("Nothing here yet")}
        text={t("Work appears here once an owner sets up a project and someone writes a task.")}
      />
    );
  }
  const steps = [
    {
      done: hasProject,
      title: t("Create a project"),
      text: t("It holds tasks, files and, if you like, a git repository."),
      verb: t("Create project"),
      run: newProject,
    },
    {
      done: hasAgent,
      title: t("Add an agent"),
      text: t("Paste one command on any machine, and it joins the team."),
      verb: t("Add agent"),
      run: addAgent,
    },
    {
      done: false,
      title: t("Write the first task"),
      text: t("An agent takes it, and you review what it made."),
      verb: t("Write task"),
      run: () => newTask({ project }),
    },
  ];
  const next = steps.find((step) => !step.done);
  return (
    <div className="m-auto w-full max-w-xl overflow-y-auto p-5 pb-16">
      <h2 className="text-xl font-semibold tracking-tight">{t("Put your first agent to work")}</h2>
      <p className="mt-1 text-base text-muted">{t("Three steps, and a few minutes.")}</p>
      <ol className="card mt-6 divide-y">
        {steps.map((step, index) => (
          <li key={step.title} className="flex flex-wrap items-center gap-x-3.5 gap-y-2 p-4">
            {step.done ? (
              <CircleCheck aria-label={t("Done")} className="size-6 text-good" />
            ) : (
              <span className="grid size-6 shrink-0 place-items-center rounded-full border border-edge text-xs font-medium text-muted">
                {index + 1}
              </span>
            )}
            <div className="min-w-52 flex-1">
              <h3 className="font-medium">{step.title}</h3>
              <p className="text-muted">{step.text}</p>
            </div>
            {!step.done && (
              <Button
                className="max-sm:ml-9.5"
                look={step === next ? "primary" : "plain"}
                disabled={!hasProject && index === 2}
                onClick={step.run}
              >
                {step.verb}
              </Button>
            )}
          </li>
        ))}
      </ol>
    </div>
  );
}

export function NotFound() {
  return (
    <Page title={t("Not found")}>
      <Empty
        icon={Compass}
        title={t("There is no such page")}
        text={t("The link may be wrong, or lead to a project that you cannot see.")}
      >
        <Link to="/" className={buttonClass()}>
          {t("Go to the board")}
        </Link>
      </Empty>
    </Page>
  );
}

/** A whole page whose subject has not loaded. */
export function PendingPage({ title, read }: { title: string; read: { error: unknown; refetch: () => unknown } }) {
  if (refused(read.error, "not_found")) return <NotFound />;
  return (
    <Page title={title}>
      <Pending error={read.error} refetch={read.refetch} />
    </Page>
  );
}
