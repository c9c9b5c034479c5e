import { useProject, useProjectList } from "@/api/team";
import type { Project } from "@/api/types";
import { t } from "@/i18n";
import { NotFound, PendingPage } from "@/ui/missing";
import { Badge } from "@/ui/status";
import { Link, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";

const tab =
  "flex h-7.5 items-center rounded-md px-2.5 font-medium text-muted hover:text-ink data-[status=active]:bg-hover data-[status=active]:text-ink pointer-coarse:h-9";

export const ArchivedBadge = () => <Badge tone="warn">{t("Archived")}</Badge>;

export function ProjectTabs({ project }: { project: string }) {
  return (
    <nav aria-label={t("Project")} className="mr-auto flex items-center gap-0.5">
      <Link
        to="/projects/$project"
        params={{ project }}
        activeOptions={{ exact: true, includeSearch: false }}
        className={tab}
      >
        {t("Tasks")}
      </Link>
      <Link to="/projects/$project/files" params={{ project }} className={tab}>
        {t("Files")}
      </Link>
      <Link to="/projects/$project/settings" params={{ project }} className={tab}>
        {t("Settings")}
      </Link>
      {useProject(project)?.archived && <ArchivedBadge />}
    </nav>
  );
}

/** Finds the project that the address names. */
export function WithProject({ children }: { children: (project: Project) => ReactNode }) {
  const key = useParams({ strict: false }).project?.toUpperCase() ?? "";
  const projects = useProjectList();
  const project = projects.items.find((project) => project.key === key);
  if (project) return children(project);
  return projects.isPending || projects.error || projects.hasMore ? (
    <PendingPage title={key} read={projects} />
  ) : (
    <NotFound />
  );
}
