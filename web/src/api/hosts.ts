import type { Schemas } from "./types";

export type HostKind = Exclude<Schemas["Repo"]["forge"], "git">;

/** The forges with pull requests, and the variables that connect each. No other file names one. */
export const hosts: Record<HostKind, { name: string; environment: string }> = {
  gitea: { name: "Gitea", environment: "TEAMBOARD_GITEA_URL=https://git.example.com\nTEAMBOARD_GITEA_TOKEN=…" },
  github: { name: "GitHub", environment: "TEAMBOARD_GITHUB_TOKEN=…" },
};

export const hostNames = Object.fromEntries(Object.entries(hosts).map(([kind, { name }]) => [kind, name])) as Record<
  HostKind,
  string
>;

/** The forms of an account's name, such as `gitea:login`. */
export const hostIdentities = Object.keys(hosts).map((kind) => `${kind}:login`);
