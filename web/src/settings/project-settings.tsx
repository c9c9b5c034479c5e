import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { useRead } from "@/api/query";
import { useMayIn } from "@/api/rights";
import { useProjects, useTeam } from "@/api/team";
import type { Input, Project } from "@/api/types";
import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";
import { refresh } from "@/live/refresh";
import { PolicyFields, readPolicy } from "@/project/policy";
import { ProjectTabs, WithProject } from "@/project/tabs";
import { BudgetFields, readBudget } from "@/team/budget";
import { projectPause } from "@/team/pause";
import { Button } from "@/ui/button";
import { SelectField, TextArea, TextField, Tick } from "@/ui/field";
import { SaveForm, type Entries } from "@/ui/form";
import { Body, Page, Section } from "@/ui/page";
import { Note } from "@/ui/status";
import { ShieldCheck } from "lucide-react";
import { Exchange } from "./exchange";
import { Findings } from "./gitea";

type Change = Omit<Input<"project.update">, "project">;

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
        {useMayIn(key, "edit") ? (
          <Forms project={project} />
        ) : (
          <Note>{t("Only an owner changes a project's settings.")}</Note>
        )}
        <Exchange project={key} />
      </Body>
    </Page>
  );
}

function Forms({ project }: { project: Project }) {
  const { key, repo, siblings } = project;
  const update = (change: Change) => call("project.update", { project: key, ...change });
  const agents = useTeam(key).filter((member) => member.kind === "agent");
  const others = useProjects().filter((other) => other.key !== key && (other.repo ?? siblings?.includes(other.key)));

  function saveRepo(entries: Entries) {
    const url = entries.text("url");
    const forge = entries.text("forge") === "gitea" ? "gitea" : "git";
    return update({ repo: url ? { url, forge, base_branch: entries.text("branch") || undefined } : null }).then(() =>
      refresh("repo.check"),
    );
  }
  return (
    <>
      <Section title={t("General")} card>
        <SaveForm
          onSubmit={(entries) =>
            update({
              name: entries.text("name"),
              instructions: entries.text("instructions"),
              responder: entries.text("responder") || null,
            })
          }
        >
          <div className="grid gap-4 sm:grid-cols-2">
            <TextField
              label={t("Name#thing")}
              name="name"
              defaultValue={project.name}
              {...limits.projectName}
              required
            />
            <SelectField
              key={agents.length}
              label={t("Responder")}
              name="responder"
              defaultValue={project.responder}
              options={[["", t("Nobody")], ...agents.map(({ name }) => [name, name] as const)]}
            />
          </div>
          <TextArea
            label={t("Standing instructions")}
            name="instructions"
            rows={5}
            defaultValue={project.instructions}
            hint={t("Every agent reads these before each run in this project.")}
          />
        </SaveForm>
      </Section>
      <Section title={t("Repository")} card>
        <SaveForm onSubmit={saveRepo}>
          <TextField
            label={t("Git repository")}
            name="url"
            defaultValue={repo?.url}
            hint={t("A URL or a path on the server. Leave it empty for a project of documents.")}
          />
          <div className="grid gap-4 sm:grid-cols-2">
            <TextField
              key={repo?.base_branch}
              label={t("Base branch")}
              name="branch"
              defaultValue={repo?.base_branch}
              placeholder={t("The repository's default")}
            />
            <SelectField
              label={t("Hosting")}
              name="forge"
              defaultValue={repo?.forge}
              options={[
                ["git", t("Plain git")],
                ["gitea", "Gitea"],
              ]}
            />
          </div>
          {repo && <RepoState project={key} />}
        </SaveForm>
      </Section>
      {others.length > 0 && (
        <Section title={t("Sibling projects")} card>
          <SaveForm onSubmit={(entries) => update({ siblings: entries.all("siblings") })}>
            <Note>{t("Agents and checks of this project can read the code of the projects that you tick.")}</Note>
            {others.map((other) => (
              <Tick
                key={other.key}
                name="siblings"
                value={other.key}
                label={other.name}
                defaultChecked={siblings?.includes(other.key)}
              />
            ))}
          </SaveForm>
        </Section>
      )}
      <Section title={t("Review policy")} card>
        <SaveForm onSubmit={(entries) => update({ policy: readPolicy(entries) })}>
          <PolicyFields policy={project.policy} />
        </SaveForm>
      </Section>
      <Section title={t("Budget and limits")} card>
        <SaveForm
          onSubmit={(entries) =>
            update({
              daily_budget: readBudget(entries),
              max_attempts: entries.number("attempts"),
              max_wakes: entries.number("wakes"),
            })
          }
        >
          <div className="grid gap-4 sm:grid-cols-2">
            <BudgetFields budget={project.daily_budget} />
            <TextField
              label={t("Attempts at a task")}
              name="attempts"
              {...limits.attempts}
              required
              defaultValue={project.max_attempts}
              hint={t("After that many, it stops and asks you.")}
            />
            <TextField
              label={t("Wakes between agents")}
              name="wakes"
              {...limits.wakes}
              required
              defaultValue={project.max_wakes}
              hint={t("How long agents may talk without a person.")}
            />
          </div>
        </SaveForm>
      </Section>
    </>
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
      {reachable && report.repo.forge === "gitea" && !report.protected && (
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
