import { call } from "@/api/call";
import { useMayIn } from "@/api/rights";
import { useAllProjects } from "@/api/team";
import type { Project } from "@/api/types";
import { t } from "@/i18n";
import { ProjectMark } from "@/project/mark";
import { Button } from "@/ui/button";
import { confirmFirst, FormDialog, openDialog } from "@/ui/dialog";
import { TextField } from "@/ui/field";
import { Section } from "@/ui/page";
import { announce } from "@/ui/toast";
import { Link, useNavigate } from "@tanstack/react-router";
import { Archive, ArchiveRestore, Trash2 } from "lucide-react";
import { useState } from "react";

const setArchived = (project: Project, archived: boolean) => call("project.update", { project: project.key, archived });

/** In a project's settings: the way into the archive, or the ways out of it. */
export function ProjectArchive({ project }: { project: Project }) {
  const [mayArchive, mayRestore] = [useMayIn(project.key, "archive"), useMayIn(project.key, "restore")];
  if (project.archived) {
    return (
      <Section
        title={t("This project is archived")}
        text={t("It can be read, but it gives out no work, and nothing in it can change until an owner restores it.")}
        card={mayRestore}
      >
        <WaysOut project={project} />
      </Section>
    );
  }
  if (!mayArchive) return null;
  const confirm = () =>
    confirmFirst(
      t("Archive {name}?", { name: project.name }),
      t(
        "Its runs and schedules stop, and it leaves the lists and inboxes. Tasks elsewhere that wait for it will ask what to do. You can restore it in Settings.",
      ),
      t("Archive#verb"),
      () => setArchived(project, true),
    );
  return (
    <Section
      title={t("Archive or delete")}
      text={t("An archived project keeps everything, and can be restored. Only an archived project can be deleted.")}
      card
    >
      <Button look="danger" icon={Archive} className="self-start" onClick={confirm}>
        {t("Archive project")}
      </Button>
    </Section>
  );
}

export function ArchivedProjects() {
  const archived = useAllProjects().filter((project) => project.archived);
  if (archived.length === 0) return null;
  return (
    <Section title={t("Archived projects")}>
      <ul className="card divide-y">
        {archived.map((project) => (
          <li key={project.key} aria-label={project.name} className="flex flex-wrap items-center gap-2.5 p-3.5">
            <ProjectMark project={project.key} />
            <Link
              to="/projects/$project"
              params={{ project: project.key }}
              className="min-w-24 flex-1 truncate font-medium hover:underline"
            >
              {project.name}
            </Link>
            <WaysOut project={project} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function WaysOut({ project }: { project: Project }) {
  const [mayRestore, mayDelete] = [useMayIn(project.key, "restore"), useMayIn(project.key, "delete")];
  return (
    <div className="flex flex-wrap gap-2">
      {mayRestore && (
        <Button icon={ArchiveRestore} onClick={() => setArchived(project, false)}>
          {t("Restore project")}
        </Button>
      )}
      {mayDelete && (
        <Button look="danger" icon={Trash2} onClick={() => openDialog(<ConfirmDelete project={project} />)}>
          {t("Delete project")}
        </Button>
      )}
    </div>
  );
}

function ConfirmDelete({ project: { key, name } }: { project: Project }) {
  const [typed, setTyped] = useState("");
  const navigate = useNavigate();
  async function remove() {
    await call("project.delete", { project: key });
    announce(t("{name} was deleted", { name }));
    await navigate({ to: "/settings" });
  }
  return (
    <FormDialog
      title={t("Delete {name}?", { name })}
      submit={t("Delete project")}
      disabled={typed.trim().toUpperCase() !== key}
      onSubmit={remove}
    >
      <p className="text-muted">
        {t(
          "Its tasks, messages, files and runs are erased, and tasks elsewhere stop waiting for it. Its git repository stays as it is. This cannot be undone.",
        )}
      </p>
      <TextField
        label={t("Type {key} to confirm", { key })}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        autoComplete="off"
        autoFocus
      />
    </FormDialog>
  );
}
