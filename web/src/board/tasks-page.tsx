import { useRead } from "@/api/query";
import { useMayIn } from "@/api/rights";
import type { Input, Project } from "@/api/types";
import { t } from "@/i18n";
import { statuses } from "@/i18n/names";
import { lastProject } from "@/project/last";
import { ProjectTabs, WithProject } from "@/project/tabs";
import { isClosed } from "@/task/actions";
import { newTask } from "@/task/new-task";
import { projectPause } from "@/team/pause";
import { Button } from "@/ui/button";
import { Segments } from "@/ui/field";
import { Page } from "@/ui/page";
import { useSettled } from "@/ui/settled";
import { Badge, Pending } from "@/ui/status";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { CirclePause, CirclePlay, Plus } from "lucide-react";
import { useEffect } from "react";
import { Board } from "./board";
import { Filters, type Search } from "./filters";
import { FirstSteps } from "./first-steps";
import { TaskList } from "./list";

/** The tasks of one project, or of all, as a board or a list. */
export function TasksPage() {
  const { project } = useParams({ strict: false });
  return project ? <WithProject>{(project) => <Tasks key={project.key} project={project} />}</WithProject> : <Tasks />;
}

function Tasks({ project }: { project?: Project }) {
  const search: Search = useSearch({ strict: false });
  const navigate = useNavigate();
  const change = (next: Search) => void navigate({ to: ".", search: { ...search, ...next }, replace: true });
  const key = project?.key;
  useEffect(() => void (key && lastProject.set(key)), [key]);

  const list = search.view === "list";
  const shown = statuses.filter((status) =>
    search.status ? [status, "any"].includes(search.status) : !isClosed({ status }),
  );
  const filter: Input<"task.count"> = {
    project: key,
    q: useSettled(search.q),
    assignee: search.assignee,
    label: search.label,
    ask: search.ask,
  };
  const count = useRead("task.count", filter, { keep: true });
  const filtered = !!(filter.q || filter.assignee || filter.label || filter.ask);
  const blank = !filtered && !count.isKept && count.data && Object.values(count.data.counts).every((n) => n === 0);

  const pause = useMayIn(key, "pause") && project && projectPause(project);
  const actions = (
    <>
      {project?.paused && <Badge tone="warn">{t("Paused")}</Badge>}
      {pause && (
        <Button icon={project.paused ? CirclePlay : CirclePause} look="ghost" label={pause.name} onClick={pause.run}>
          <span className="max-sm:hidden">{project.paused ? t("Resume") : t("Pause")}</span>
        </Button>
      )}
      <Segments
        label={t("View")}
        value={list ? "list" : "board"}
        onChange={(view) => change({ view: view === "list" ? view : undefined, status: undefined })}
        options={[
          { value: "board", label: t("Board") },
          { value: "list", label: t("List") },
        ]}
      />
      {useMayIn(key, "create_task") && (
        <Button look="primary" icon={Plus} onClick={() => newTask({ project: key })}>
          <span className="max-sm:sr-only">{t("New task")}</span>
        </Button>
      )}
    </>
  );
  const tools = (
    <>
      {key && <ProjectTabs project={key} />}
      <Filters project={key} search={search} onChange={change} />
    </>
  );
  return (
    <Page title={project?.name ?? t("All tasks")} actions={actions} tools={tools}>
      {count.error ? (
        <Pending {...count} />
      ) : blank ? (
        <FirstSteps project={key} />
      ) : list ? (
        <TaskList filter={{ ...filter, status: shown }} />
      ) : (
        <Board filter={filter} counts={count.data?.counts} />
      )}
    </Page>
  );
}
