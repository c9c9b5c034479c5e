import { useMayIn } from "@/api/rights";
import type { Project } from "@/api/types";
import { t } from "@/i18n";
import { ProjectTabs, WithProject } from "@/project/tabs";
import { projectPause } from "@/team/pause";
import { Button } from "@/ui/button";
import { Body, Page } from "@/ui/page";
import { Note } from "@/ui/status";
import { ProjectArchive } from "./archive";
import { Exchange } from "./exchange";
import { Intakes } from "./intakes";
import { ProjectForms } from "./project-forms";

export function ProjectSettings() {
  return <WithProject>{(project) => <Settings key={project.key} project={project} />}</WithProject>;
}

function Settings({ project }: { project: Project }) {
  const { key } = project;
  const pause = projectPause(project);
  const actions = useMayIn(key, "pause") && (
    <Button icon={pause.icon} onClick={pause.run}>
      {project.paused ? t("Resume") : t("Pause")}
    </Button>
  );
  return (
    <Page title={project.name} actions={actions} tools={<ProjectTabs project={key} />}>
      <Body>
        {project.archived && <ProjectArchive project={project} />}
        {useMayIn(key, "edit") ? (
          <ProjectForms project={project} />
        ) : (
          !project.archived && <Note>{t("Only an owner changes a project's settings.")}</Note>
        )}
        <Intakes project={project} />
        <Exchange project={key} />
        {!project.archived && <ProjectArchive project={project} />}
      </Body>
    </Page>
  );
}
