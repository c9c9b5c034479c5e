import { useMay, useMayOnBoard } from "@/api/rights";
import { useProjects, useTeam } from "@/api/team";
import { t } from "@/i18n";
import { newProject } from "@/project/dialogs";
import { newTask } from "@/task/new-task";
import { addAgent } from "@/team/dialogs";
import { Button } from "@/ui/button";
import { Empty } from "@/ui/status";
import { Box, CircleCheck } from "lucide-react";

/** The way from an empty board to a working agent. */
export function FirstSteps({ project }: { project?: string }) {
  const hasAgent = useTeam(project).some((member) => member.kind === "agent");
  const hasProject = useProjects().length > 0;
  const mayAddProject = useMayOnBoard("create_project");
  if (!useMay("member.create") || !(hasProject || mayAddProject)) {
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
