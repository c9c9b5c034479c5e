package preset

// archivedCodex is the name that @zed-industries/codex-acp gives itself. Its successor has the same command.
const archivedCodex = "codex-acp"

var codex = Preset{
	Name:      "codex",
	Command:   []string{"codex-acp"},
	Install:   "npm install -g @agentclientprotocol/codex-acp",
	Login:     "codex-acp cli login",
	Variables: []string{"CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"},
	Keys:      map[string][]string{"api-key": {"CODEX_API_KEY", "OPENAI_API_KEY"}},
	State:     []string{".codex/"},
	Guarded:   []string{".codex/config.toml", ".codex/rules/"},
	adjust: func(l Launch) (Settings, error) {
		// The maintained adapter would trust the checkout, whose own rules then let commands run unasked.
		ours := object{"projects": object{l.Dir: object{"trust_level": "untrusted"}}}
		if l.Model != "" {
			// It offers a model of the user's own provider only once that is configured.
			ours["model"] = l.Model
		}
		config, err := l.overlaid("CODEX_CONFIG", ours)
		return Settings{
			// Only the archived adapter heeds these. In its default sandbox an allowed command often fails to write.
			Args: []string{"-c", `approval_policy="untrusted"`, "-c", `sandbox_mode="workspace-write"`},
			Env:  map[string]string{"CODEX_CONFIG": config},
		}, err
	},
	examine: func(found Found) (string, bool) {
		if found.Name == archivedCodex {
			return "", true
		}
		// From 1.7 until 2.0 the mode had this other name, and edited the checkout unasked.
		if name, offered := found.Modes["read-only"]; !offered || name == "Ask for approval" {
			return "", false
		}
		return "read-only", true
	},
}

// SignIn returns the command that signs in the program that gave this name, which may be empty.
func (p Preset) SignIn(name string) string {
	if p.Name == codex.Name && name == archivedCodex {
		// That package brings no program that can sign in.
		return "npx @openai/codex login"
	}
	return p.Login
}
