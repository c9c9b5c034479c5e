import { call } from "@/api/call";
import { limits } from "@/api/limits";
import { cache, useRead } from "@/api/query";
import { useTeam } from "@/api/team";
import { t } from "@/i18n";
import { FormDialog } from "@/ui/dialog";
import { TextField } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { suggestKey } from "./key";
import { startingPolicy, StartingPolicyChoice } from "./policy";

export function NewProject() {
  const [name, setName] = useState("");
  const [key, setKey] = useState<string>();
  const [policy, setPolicy] = useState("features");
  const responder = useRead("board.get", {}).data?.responder;
  const answers = useTeam().some((member) => member.name === responder && !member.projects);
  const navigate = useNavigate();

  async function create(entries: Entries) {
    const url = entries.text("url");
    const project = await call("project.create", {
      key: entries.text("key"),
      name: name.trim(),
      repo: url ? { url } : undefined,
      policy: startingPolicy(policy),
      responder: answers ? responder : undefined,
    });
    await cache.invalidateQueries({ queryKey: ["project.list"] });
    await navigate({ to: "/projects/$project", params: { project: project.key } });
  }

  return (
    <FormDialog title={t("New project")} submit={t("Create project")} onSubmit={create}>
      <div className="grid grid-cols-[1fr_7rem] gap-3">
        <TextField
          label={t("Name#thing")}
          value={name}
          onChange={(event) => setName(event.target.value)}
          {...limits.projectName}
          required
          autoFocus
        />
        <TextField
          label={t("Key")}
          name="key"
          value={key ?? suggestKey(name)}
          onChange={(event) => setKey(event.target.value.toUpperCase())}
          {...limits.projectKey}
          title={t("2 to 10 Latin letters or digits. It starts each task's key, as in WEB-12.")}
          placeholder="WEB"
          required
        />
      </div>
      <TextField
        label={t("Git repository")}
        name="url"
        placeholder="https://git.example.com/team/web.git"
        hint={t("A URL or a path on the server. Leave it empty for a project of documents.")}
      />
      <StartingPolicyChoice value={policy} onChange={setPolicy} />
    </FormDialog>
  );
}
