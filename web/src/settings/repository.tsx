import { call } from "@/api/call";
import { useRead } from "@/api/query";
import type { Project } from "@/api/types";
import type { Change } from "@/edit/changes";
import { choice, input, line } from "@/edit/fields";
import { SettingsForm } from "@/edit/form";
import { useEdit } from "@/edit/use-edit";
import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { refresh } from "@/live/refresh";
import { Button } from "@/ui/button";
import { SelectField, TextField } from "@/ui/field";
import { Section } from "@/ui/page";
import { Note } from "@/ui/status";
import { ShieldCheck } from "lucide-react";
import { Findings } from "./forges";
import { hostNames } from "@/api/hosts";

const forgeNames = { git: t("Plain git"), ...hostNames };
const recognised = { "": t("Recognise by the address") };

const fields = {
  "repo.url": line(t("Git repository")),
  "repo.base_branch": line(t("Base branch")),
  "repo.forge": choice(t("Hosting"), { ...recognised, ...forgeNames }),
};

export function RepositoryForm({ project }: { project: Project }) {
  const edit = useEdit(project, fields, { reads: "project.list" });
  const { "repo.url": url, "repo.base_branch": branch, "repo.forge": forge } = edit.controls;

  async function save(change: Change<typeof fields>) {
    // Without a URL there is no repository.
    const hosting = fields["repo.forge"].read(forge.value) || undefined;
    const whole = !url.value.trim()
      ? { repo: null }
      : !project.repo && { repo: { url: url.value, base_branch: branch.value.trim(), forge: hosting } };
    await call("project.update", { project: project.key, ...change, ...whole });
    refresh("repo.check");
  }

  return (
    <Section title={t("Repository")} card>
      <SettingsForm edit={edit} onSave={save}>
        <TextField
          {...input(url)}
          hint={t("A URL or a path on the server. Leave it empty for a project of documents.")}
        />
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField {...input(branch)} placeholder={t("The repository's default")} />
          <SelectField
            {...input(forge)}
            options={Object.entries(project.repo ? forgeNames : { ...recognised, ...forgeNames })}
          />
        </div>
        {project.repo && <RepoState project={project.key} />}
      </SettingsForm>
    </Section>
  );
}

function RepoState({ project }: { project: string }) {
  const { data: report, error } = useRead("repo.check", { project }, { fresh: true });
  if (error) return <Note tone="bad">{explain(error)}</Note>;
  if (!report) return <Note>{t("Checking the repository…")}</Note>;
  const reachable = report.missing.length === 0;
  return (
    <>
      {reachable && (
        <Note tone="good">
          {report.protected
            ? t("The repository is reachable, and its base branch is protected.")
            : t("The repository is reachable.")}
        </Note>
      )}
      <Findings {...report} />
      {reachable && report.repo.forge !== "git" && !report.protected && (
        <Button
          icon={ShieldCheck}
          className="self-start"
          onClick={() => call("repo.protect", { project }).then(() => refresh("repo.check"))}
        >
          {t("Protect the base branch")}
        </Button>
      )}
    </>
  );
}
