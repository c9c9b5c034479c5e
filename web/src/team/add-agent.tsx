import { call } from "@/api/call";
import { newAgent, newToken } from "@/api/secrets";
import { useMembers } from "@/api/team";
import type { Level, Member } from "@/api/types";
import { NameField } from "@/auth/fields";
import { t } from "@/i18n";
import { FormDialog, openDialog } from "@/ui/dialog";
import { Choice, SelectField, TextField, Tick } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { useState } from "react";
import { presets, type Preset, type Role } from "./command";
import { Connect } from "./connect";

const roles = [
  { value: "coder", label: t("Coder"), hint: t("Takes tasks and writes code.") },
  { value: "reviewer", label: t("Reviewer"), hint: t("Judges what others submit.") },
  { value: "architect", label: t("Architect"), hint: t("Answers you in the chat, and plans.") },
  { value: "researcher", label: t("Researcher"), hint: t("Looks things up and reports.") },
] as const;

/** Only a guess for a form, when an agent's name tells nothing. */
const usualRoles: Partial<Record<Level, Role>> = { manager: "architect" };

const programs = [
  ...Object.entries(presets).map(([value, preset]) => [value, preset.name] as const),
  ["", t("Choose on the machine")] as const,
];

function presetOf(entries: Entries) {
  return (entries.text("preset") || undefined) as Preset | undefined;
}

export function AddAgent() {
  const [role, setRole] = useState<Role>("coder");
  const [name, setName] = useState<string>();
  const taken = useMembers().map((member) => member.name);
  const free = [role, ...taken.map((_, index) => `${role}-${index + 2}`)].find((name) => !taken.includes(name));

  async function add(entries: Entries) {
    // If the reply is lost, the suggestion would move on to the next free name, and a retry would add a second agent.
    setName(entries.text("name"));
    // Read first, so that its failure cannot lose a token that is shown only once.
    const releases = await call("release.list", {});
    const token = await newAgent({
      name: entries.text("name"),
      level: role === "architect" ? "manager" : "worker",
      capabilities: entries.list("capabilities"),
      runner: entries.ticked("runner"),
      responder: role === "architect",
    });
    openDialog(
      <Connect
        name={entries.text("name").toLowerCase()}
        token={token}
        role={role}
        preset={presetOf(entries)}
        releases={releases}
      />,
    );
  }

  return (
    <FormDialog title={t("Add agent")} submit={t("Add agent")} onSubmit={add}>
      <Choice label={t("Role")} options={roles} value={role} onChange={setRole} className="sm:grid-cols-2" />
      <NameField value={name ?? free} onChange={(event) => setName(event.target.value)} />
      <div className="grid gap-4 sm:grid-cols-2">
        <SelectField label={t("Agent program")} name="preset" options={programs} />
        <TextField label={t("Capabilities")} name="capabilities" placeholder="go, frontend" />
      </div>
      <Tick
        name="runner"
        label={t("May run checks and commands")}
        hint={t("Its reports count as test results, so tick this only for a machine that you trust.")}
      />
    </FormDialog>
  );
}

/** Makes a new token for an agent whose first one was lost, or that moves to another machine. */
export function reconnect({ name, level }: Member) {
  async function connect(entries: Entries) {
    const releases = await call("release.list", {});
    const { token } = await newToken({ member: name, label: "runner" });
    openDialog(
      <Connect
        name={name}
        token={token}
        role={entries.text("role") as Role}
        preset={presetOf(entries)}
        releases={releases}
      />,
    );
  }
  const likely = roles.find((role) => name.startsWith(role.value))?.value ?? usualRoles[level] ?? "coder";
  openDialog(
    <FormDialog title={t("Connect {name}", { name })} submit={t("Create token")} onSubmit={connect}>
      <SelectField
        label={t("Role")}
        name="role"
        defaultValue={likely}
        options={roles.map((role) => [role.value, role.label])}
      />
      <SelectField label={t("Agent program")} name="preset" options={programs} />
    </FormDialog>,
  );
}
