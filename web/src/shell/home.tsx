import { useRead } from "@/api/query";
import { useProjectList } from "@/api/team";
import { FirstSteps } from "@/board/first-steps";
import { language, t } from "@/i18n";
import { lastProject } from "@/project/last";
import { hasNews, useAbsence } from "@/report/absence";
import { Page } from "@/ui/page";
import { Pending } from "@/ui/status";
import { Navigate } from "@tanstack/react-router";

/** Opens the report after an absence, or else the board that was seen last, or starts a new team off. */
export function Home() {
  const projects = useProjectList();
  const absence = useAbsence();
  const report = useRead("board.report", { since: absence?.since, lang: language }, { enabled: !!absence?.unread });
  if (!absence || (absence.unread && report.isPending)) return <Pending />;
  if (absence.unread && report.data && hasNews(report.data, absence)) return <Navigate to="/report" replace />;
  if (projects.isPending || projects.error || projects.hasMore) return <Pending {...projects} />;
  const open = projects.items.filter((project) => !project.archived);
  const project = open.find((project) => project.key === lastProject.get()) ?? open[0];
  if (project) return <Navigate to="/projects/$project" params={{ project: project.key }} replace />;
  return (
    <Page title={t("Get started")}>
      <FirstSteps />
    </Page>
  );
}
