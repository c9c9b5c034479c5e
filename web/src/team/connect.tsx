import { useRead } from "@/api/query";
import { useMembers } from "@/api/team";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { Copyable } from "@/ui/copy";
import { closeDialog, Dialog } from "@/ui/dialog";
import { Segments } from "@/ui/field";
import { Note, Pulse } from "@/ui/status";
import { CircleCheck } from "lucide-react";
import { useState, type ReactNode } from "react";
import {
  installCommand,
  isLoopback,
  joinCommand,
  platformName,
  presets,
  runnerCommand,
  shellWord,
  type Preset,
  type Role,
} from "./command";

interface Agent {
  token: string;
  role: Role;
  /** Absent: the installer offers the programs that it finds. */
  preset: Preset | undefined;
  releases: Schemas["Releases"];
}

/** Shows how to connect an agent with its new token, and turns green when it has. */
export function Connect({ name, ...agent }: Agent & { name: string }) {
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
      {isLoopback(url) && (
        <Note>
          {t(
            "The address {url} works only on the server's own machine. For another machine, start the server with --listen and --public-url.",
            { url },
          )}
        </Note>
      )}
      {way === "runner" ? <RunnerSteps url={url} {...agent} /> : <McpSteps url={url} token={agent.token} />}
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

function RunnerSteps({ url, token, role, preset, releases }: Agent & { url: string }) {
  const served = releases.archives.filter((archive) => archive.intact);
  const platforms = [...new Set(served.map((archive) => platformName(archive.platform)))].join(", ");
  const line = (served.length > 0 ? joinCommand : installCommand)(url, token, preset, role);
  return (
    <>
      <ReleaseFaults releases={releases} />
      <Steps>
        {preset ? (
          <Step
            text={t(
              "On the machine where the agent will work, install {program}, and sign in to it or set its API key.",
              { program: presets[preset].name },
            )}
          >
            <Copyable label={t("Install the agent program")} text={`npm install -g ${presets[preset].npm}`} />
          </Step>
        ) : (
          <Step
            text={t(
              "On the machine where the agent will work, install an agent program, and sign in to it or set its API key.",
            )}
          />
        )}
        {served.length === 0 && (
          <Step
            text={t(
              "Put teamboard-runner on its PATH. Take it from a release archive, or build it in a clone of Team Board.",
            )}
          >
            <Copyable label={t("Install the runner")} text="go install ./cmd/teamboard-runner" />
            <Aside>
              {t(
                "The board hands out the runner by itself once the release's archives and SHA256SUMS are in {folder} on the server.",
                { folder: releases.folder },
              )}
            </Aside>
          </Step>
        )}
        <Step
          text={t(
            "Paste this line into a terminal there. It sets the agent up as a service. The token is shown only this once.",
          )}
        >
          <Copyable label={t("Line to paste")} text={line} />
          {served.length > 0 && (
            <Aside>
              {t(
                "It fetches the runner from this board, which has it for {platforms}. On another system, put teamboard-runner on PATH first.",
                { platforms },
              )}
            </Aside>
          )}
        </Step>
      </Steps>
      {preset && served.length === 0 && (
        <div>
          <p className="mb-1.5 text-muted">{t("Or only try it, for as long as the terminal stays open.")}</p>
          <Copyable label={t("Runner command")} text={runnerCommand(url, token, preset, role)} />
        </div>
      )}
    </>
  );
}

function ReleaseFaults({ releases: { archives, folder, problem } }: { releases: Schemas["Releases"] }) {
  const version = useRead("board.get", {}).data?.version;
  // The problem names an archive that cannot be read, and such a one may well be whole.
  const damaged = archives.filter(({ intact, name }) => !intact && !problem?.includes(name)).map(({ name }) => name);
  const served = archives.filter((archive) => archive.intact);
  const other = served.some((archive) => archive.version === version) ? undefined : served[0]?.version;
  return (
    <>
      {problem && <Note tone="warn">{t("The server cannot read its release archives: {problem}", { problem })}</Note>}
      {damaged.length > 0 && (
        <Note tone="warn">
          {t("The board does not hand out what is damaged or was altered: {names}. Copy it to {folder} again.", {
            names: damaged.join(", "),
            folder,
          })}
        </Note>
      )}
      {other && version && (
        <Note tone="warn">
          {t(
            "The archives in {folder} are of version {other}, and the server is {version}. Replace them with those of its own release.",
            { folder, other, version },
          )}
        </Note>
      )}
    </>
  );
}

function McpSteps({ url, token }: { url: string; token: string }) {
  return (
    <Steps>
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
    </Steps>
  );
}

function Steps({ children }: { children: ReactNode }) {
  return <ol className="flex list-decimal flex-col gap-4 pl-5 marker:text-muted">{children}</ol>;
}

function Aside({ children }: { children: ReactNode }) {
  return <p className="mt-1.5 text-xs wrap-anywhere text-muted">{children}</p>;
}

function Step({ text, children }: { text: string; children?: ReactNode }) {
  return (
    <li>
      <p className="mb-1.5">{text}</p>
      {children}
    </li>
  );
}
