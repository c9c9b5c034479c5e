import { useAll } from "@/api/query";
import { FirstSteps } from "@/board/first-steps";
import { t } from "@/i18n";
import { lastProject } from "@/project/last";
import { Page } from "@/ui/page";
import { Pending } from "@/ui/status";
import { Navigate } from "@tanstack/react-router";

/** Opens the board that was seen last, or starts a new team off. */
export function Home() {
  const projects = useAll("project.list", {});
  if (projects.isPending || projects.error || projects.hasMore) return <Pending {...projects} />;
  const project = projects.items.find((project) => project.key === lastProject.get()) ?? projects.items[0];
  if (project) return <Navigate to="/projects/$project" params={{ project: project.key }} replace />;
  return (
    <Page title={t("Get started")}>
      <FirstSteps />
    </Page>
  );
}
