import { useRead } from "@/api/query";
import { newAgent, newToken } from "@/api/secrets";
import { useMembers } from "@/api/team";
import type { Level, Member } from "@/api/types";
import { NameField } from "@/auth/fields";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Copyable } from "@/ui/copy";
import { closeDialog, Dialog, FormDialog, openDialog } from "@/ui/dialog";
import { Choice, Segments, SelectField, TextField, Tick } from "@/ui/field";
import type { Entries } from "@/ui/form";
import { Note, Pulse } from "@/ui/status";
import { CircleCheck } from "lucide-react";
import { useState, type ReactNode } from "react";
import { presets, runnerCommand, shellWord, type Preset, type Role } from "./command";

const roles = [
  { value: "coder", label: t("Coder"), hint: t("Takes tasks and writes code.") },
  { value: "reviewer", label: t("Reviewer"), hint: t("Judges what others submit.") },
  { value: "architect", label: t("Architect"), hint: t("Answers you in the chat, and plans.") },
  { value: "researcher", label: t("Researcher"), hint: t("Looks things up and reports.") },
] as const;

/** Only a guess for a form, when an agent's name tells nothing. */
const usualRoles: Partial<Record<Level, Role>> = { manager: "architect" };

const programs = Object.entries(presets).map(([value, preset]) => [value, preset.name] as const);

export function AddAgent() {
  const [role, setRole] = useState<Role>("coder");
  const [name, setName] = useState<string>();
  const taken = useMembers().map((member) => member.name);
  const free = [role, ...taken.map((_, index) => `${role}-${index + 2}`)].find((name) => !taken.includes(name));

  async function add(entries: Entries) {
    // If the reply is lost, the suggestion would move on to the next free name, and a retry would add a second agent.
    setName(entries.text("name"));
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
        preset={entries.text("preset") as Preset}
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
    const { token } = await newToken({ member: name, label: "runner" });
    openDialog(
      <Connect
        name={name}
        token={token}
        role={entries.text("role") as Role}
        preset={entries.text("preset") as Preset}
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

function Connect({ name, token, role, preset }: { name: string; token: string; role: Role; preset: Preset }) {
  const [way, setWay] = useState<"runner" | "mcp">("runner");
  const url = useRead("board.get", {}).data?.public_url || location.origin;
  const online = useMembers().some((member) => member.name === name && member.online);
  const ways = [
    { value: "runner", label: t("With the runner") },
    { value: "mcp", label: t("As an MCP client") },
  ] as const;
  return (
    <Dialog title={t("Connect {name}", { name })} shape="wide">
      <Segments label={t("How to connect")} options={ways} value={way} onChange={setWay} />
      <ol className="flex list-decimal flex-col gap-4 pl-5 marker:text-muted">
        {way === "runner" ? (
          <>
            <Step text={t("On the machine where the agent will work, install the runner from a clone of Team Board.")}>
              <Copyable label={t("Install the runner")} text="go install ./cmd/teamboard-runner" />
            </Step>
            <Step
              text={t("Install {program}, and sign in to it or set its API key.", { program: presets[preset].name })}
            >
              <Copyable label={t("Install the agent program")} text={`npm install -g ${presets[preset].npm}`} />
            </Step>
            <Step text={t("Start it. The token is shown only this once.")}>
              <Copyable label={t("Runner command")} text={runnerCommand(url, token, preset, role)} />
            </Step>
          </>
        ) : (
          <>
            <Step text={t("Add the board to Claude Code. The token is shown only this once.")}>
              <Copyable
                label={t("MCP command")}
                text={`claude mcp add --transport http tracker ${shellWord(`${url}/mcp`)} --header ${shellWord(`Authorization: Bearer ${token}`)}`}
              />
            </Step>
            <Step text={t("Or put this in any other client's list of MCP servers.")}>
              <Copyable
                label={t("MCP configuration")}
                text={JSON.stringify({
                  tracker: { type: "http", url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` } },
                })}
              />
            </Step>
          </>
        )}
      </ol>
      <div className="flex items-center justify-between gap-3">
        <Note tone={online ? "good" : "plain"}>
          <span role="status" className="flex items-center gap-2 font-medium">
            {online ? <CircleCheck /> : <Pulse />}
            {online ? t("{name} is connected", { name }) : t("Waiting for {name} to connect", { name })}
          </span>
        </Note>
        <Button look={online ? "primary" : "plain"} onClick={closeDialog}>
          {t("Done#finish")}
        </Button>
      </div>
    </Dialog>
  );
}

function Step({ text, children }: { text: string; children: ReactNode }) {
  return (
    <li>
      <p className="mb-1.5">{text}</p>
      {children}
    </li>
  );
}
