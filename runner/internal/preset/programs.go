package preset

import "encoding/json"

var claude = Preset{
	Name:      "claude",
	Command:   []string{"claude-agent-acp"},
	Install:   "npm install -g @agentclientprotocol/claude-agent-acp",
	Login:     "claude-agent-acp --cli auth login",
	Variables: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN"},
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

var gemini = Preset{
	Name:      "gemini",
	Command:   []string{"gemini", "--acp"},
	Install:   "npm install -g @google/gemini-cli",
	Login:     "gemini",
	Variables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL"},
	Keys:      map[string][]string{"gemini-api-key": {"GEMINI_API_KEY"}},
	Mode:      "default",
	State:     []string{".gemini/"},
	Guarded:   []string{".gemini/settings.json", ".gemini/extensions/", ".gemini/policies/"},
	adjust: func(Launch) (Settings, error) {
		// In a folder that it does not trust, it connects to no MCP server.
		return Settings{Env: map[string]string{"GEMINI_CLI_TRUST_WORKSPACE": "true"}}, nil
	},
}

var deepseek = Preset{
	Name:      "deepseek",
	Command:   []string{"dsh-acp"},
	Install:   "npm install -g @openma/deepseek-harness-acp",
	Login:     "dsh-acp login",
	Variables: []string{"DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL"},
	// Only in this mode does it ask, each time that it wants to write.
	Mode:  "read-only",
	State: []string{".dsh/", ".cache/dsh-acp/"},
}

var qwen = Preset{
	Name:      "qwen",
	Command:   []string{"qwen", "--acp"},
	Install:   "npm install -g @qwen-code/qwen-code",
	Login:     "qwen",
	Variables: []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL"},
	Keys:      map[string][]string{"openai": {"OPENAI_API_KEY"}},
	// It starts in "auto", where a model answers its requests.
	Mode:    "default",
	State:   []string{".qwen/"},
	Guarded: []string{".qwen/settings.json", ".qwen/extensions/"},

	StopsAtDenial: true,
	adjust: func(l Launch) (Settings, error) {
		defaults, err := json.Marshal(object{
			// The tracker's tools would hide behind a search tool.
			"tools": object{"toolSearch": object{"enabled": false}},
			// These call the model after the turn has ended.
			"memory": object{"enableManagedAutoMemory": false, "enableManagedAutoDream": false},
			// Rules add up across its settings files, and these outrank any allow rule.
			"permissions": object{
				"ask": []string{"run_shell_command", "monitor", "edit", "write_file", "notebook_edit", "web_fetch", "web_search"},
				// These would leave the checkout, the mode or the turn, or wait for a person.
				"deny": []string{"enter_worktree", "enter_plan_mode", "cron_create", "loop_wakeup", "agent", "ask_user_question"},
			},
		})
		return Settings{
			Args: modelFlag(l), HasModel: true,
			// The MCP servers would race the first prompt.
			Env:   map[string]string{"QWEN_CODE_LEGACY_MCP_BLOCKING": "1"},
			Files: []File{{Variable: "QWEN_CODE_SYSTEM_DEFAULTS_PATH", Name: "defaults.json", Content: string(defaults)}},
		}, err
	},
}

var copilot = Preset{
	Name:          "copilot",
	Command:       []string{"copilot", "--acp"},
	Install:       "npm install -g @github/copilot",
	Login:         "copilot login",
	Variables:     []string{"COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BASE_URL", "COPILOT_MODEL"},
	Mode:          "https://agentclientprotocol.com/protocol/session-modes#agent",
	State:         []string{".copilot/", ".cache/copilot/"},
	Guarded:       []string{".copilot/settings.json", ".copilot/hooks/", ".copilot/extensions/", ".copilot/installed-plugins/"},
	ErrorPrefix:   "Error: ",
	StopsAtDenial: true,
	TotalsTokens:  true,
	adjust: func(l Launch) (Settings, error) {
		return Settings{
			// GitHub's own MCP server would act on the forge with the user's login.
			Args:     append([]string{"--no-auto-update", "--no-ask-user", "--disable-builtin-mcps"}, modelFlag(l)...),
			HasModel: true,
			Env:      map[string]string{"COPILOT_ALLOW_ALL": "false", "COPILOT_ASSISTED_APPROVAL": "false"},
		}, nil
	},
}

// modelFlag is for programs that do not list over ACP the models of a user's own provider.
func modelFlag(l Launch) []string {
	if l.Model == "" {
		return nil
	}
	return []string{"--model=" + l.Model}
}
