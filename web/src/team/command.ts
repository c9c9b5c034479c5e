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
  return `TEAMBOARD_URL=${shellWord(url)} TEAMBOARD_TOKEN=${shellWord(token)} teamboard-runner --preset ${preset} --role ${role}`;
}

/** Quotes text, where needed, so that a POSIX shell reads it as one word. */
export function shellWord(text: string) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
