export const presets = {
  opencode: { name: "OpenCode", npm: "opencode-ai" },
  opencode2: { name: "OpenCode 2", npm: "@opencode/cli" },
  claude: { name: "Claude", npm: "@agentclientprotocol/claude-agent-acp" },
  codex: { name: "Codex", npm: "@agentclientprotocol/codex-acp" },
  gemini: { name: "Gemini", npm: "@google/gemini-cli" },
  deepseek: { name: "DeepSeek", npm: "@openma/deepseek-harness-acp" },
  qwen: { name: "Qwen Code", npm: "@qwen-code/qwen-code" },
  pi: { name: "pi", npm: "pi-acp @earendil-works/pi-coding-agent" },
  copilot: { name: "GitHub Copilot", npm: "@github/copilot" },
};
export type Preset = keyof typeof presets;
export type Role = "coder" | "reviewer" | "architect" | "researcher";

export function runnerCommand(url: string, token: string, preset: Preset, role: Role) {
  return `${variables(url, token)} teamboard-runner ${agentFlags(preset, role)}`;
}

/** Without a preset, the installer offers the programs that it finds. */
function agentFlags(preset: Preset | undefined, role: Role) {
  return `${preset ? `--preset ${preset} ` : ""}--role ${role}`;
}

/** Fetches the runner from the board, and installs it. The token is a variable, since any user can read a process's arguments. */
export function joinCommand(url: string, token: string, preset: Preset | undefined, role: Role) {
  // Without -g, curl takes the brackets of an IPv6 address for a pattern.
  // It passes over a redirect in silence, unless it is told to follow none. A script from elsewhere must not get the token.
  const fetch = `curl ${url.includes("[") ? "-gfsSL" : "-fsSL"} --max-redirs 0 ${shellWord(`${url}/join.sh`)}`;
  // A pipe has the status of its last command, and a shell that is given no script succeeds.
  return `(${fetch} || echo exit 1) | TEAMBOARD_TOKEN=${shellWord(token)} sh -s -- ${agentFlags(preset, role)}`;
}

/** Installs a runner that is already on the machine. */
export function installCommand(url: string, token: string, preset: Preset | undefined, role: Role) {
  return `${variables(url, token)} teamboard-runner install ${agentFlags(preset, role)}`;
}

function variables(url: string, token: string) {
  return `TEAMBOARD_URL=${shellWord(url)} TEAMBOARD_TOKEN=${shellWord(token)}`;
}

/** Whether an address leads every machine to itself. */
export function isLoopback(url: string) {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** Names a platform such as darwin-arm64 as people do. */
export function platformName(platform: string) {
  return platform.replace("linux-", "Linux ").replace("darwin-", "macOS ");
}

/** Quotes text, where needed, so that a POSIX shell reads it as one word. */
export function shellWord(text: string) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
