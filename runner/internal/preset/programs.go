package preset

var claude = Preset{
	Name:    "claude",
	Command: []string{"claude-agent-acp"},
	Install: "npm install -g @agentclientprotocol/claude-agent-acp",
	Login:   "claude /login",
	// It starts in "auto", which asks nothing.
	Mode:    "default",
	State:   []string{".claude/", ".claude.json", ".cache/claude-cli-nodejs/"},
	Guarded: []string{".claude/settings.json", ".claude/plugins/", ".claude/hooks/"},
	adjust: func(Launch) (Settings, error) {
		return Settings{
			// The tracker's tools would hide behind a search tool.
			Env: map[string]string{"ENABLE_TOOL_SEARCH": "false"},
			Meta: object{"claudeCode": object{"options": object{
				// A repository's own settings could add hooks, or switch the asking off.
				"settingSources": []string{"user"},
				// These would leave the checkout, the mode or the turn.
				"disallowedTools": []string{"EnterWorktree", "EnterPlanMode", "CronCreate", "ScheduleWakeup"},
				// An ask rule outranks the user's allow rules.
				"settings": object{"permissions": object{
					"ask": []string{"Bash", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch"}}},
			}}},
		}, nil
	},
}

var codex = Preset{
	Name:    "codex",
	Command: []string{"codex-acp"},
	Install: "npm install -g @zed-industries/codex-acp",
	Login:   "codex login",
	State:   []string{".codex/"},
	Guarded: []string{".codex/config.toml"},
	adjust: func(Launch) (Settings, error) {
		return Settings{Args: []string{"-c", `approval_policy="untrusted"`}}, nil
	},
}

var gemini = Preset{
	Name:    "gemini",
	Command: []string{"gemini", "--acp"},
	Install: "npm install -g @google/gemini-cli",
	Login:   "gemini",
	Mode:    "default",
	State:   []string{".gemini/"},
	Guarded: []string{".gemini/settings.json", ".gemini/extensions/", ".gemini/policies/"},
	adjust: func(Launch) (Settings, error) {
		// In a folder that it does not trust, it connects to no MCP server.
		return Settings{Env: map[string]string{"GEMINI_CLI_TRUST_WORKSPACE": "true"}}, nil
	},
}

var deepseek = Preset{
	Name:    "deepseek",
	Command: []string{"dsh-acp"},
	Install: "npm install -g @openma/deepseek-harness-acp",
	Login:   "dsh-acp login",
	// Only in this mode does it ask, each time that it wants to write.
	Mode:  "read-only",
	State: []string{".dsh/", ".cache/dsh-acp/"},
}
