import { newLoginLink, newPerson } from "@/api/secrets";
import { levels } from "@/api/team";
import type { Level } from "@/api/types";
import { NameField } from "@/auth/fields";
import { t } from "@/i18n";
import { levelNames } from "@/i18n/names";
import { showSecret } from "@/ui/copy";
import { FormDialog } from "@/ui/dialog";
import { Choice } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { useState } from "react";
import { ProjectScope, scope } from "./scope";

const hints: Record<Level, string> = {
  viewer: t("Reads everything."),
  worker: t("Also chats, takes tasks and reviews."),
  manager: t("Also plans, assigns and pauses."),
  owner: t("Also manages members and settings."),
};

export function Invite() {
  const [level, setLevel] = useState<Level>("worker");
  const [projects, setProjects] = useState(scope.show(null));
  async function create(entries: Entries) {
    const name = entries.text("name");
    showLink(name.toLowerCase(), await newPerson({ name, level, projects: scope.read(projects) }));
  }
  return (
    <FormDialog title={t("Invite a person")} submit={t("Create link")} onSubmit={create}>
      <NameField />
      <Choice
        label={t("Level")}
        value={level}
        onChange={setLevel}
        options={levels.map((value) => ({ value, label: levelNames[value], hint: hints[value] }))}
        className="sm:grid-cols-2"
      />
      <ProjectScope label={scope.label} value={projects} onChange={setProjects} />
    </FormDialog>
  );
}

export async function showLoginLink(name: string) {
  showLink(name, (await newLoginLink(name)).url);
}

function showLink(name: string, url: string) {
  showSecret(
    t("Sign-in link"),
    t("Send this link to {name}. It works once, and lets them set up how they sign in.", { name }),
    url,
  );
}
