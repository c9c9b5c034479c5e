package preset

import "crypto/rand"

const opencodeConfig = "OPENCODE_CONFIG_CONTENT"

var opencodeState = []string{".local/share/opencode/", ".local/state/opencode/", ".cache/opencode/"}

var opencode = Preset{
	Name:      "opencode",
	Command:   []string{"opencode", "acp"},
	Install:   "npm install -g opencode-ai",
	Login:     "opencode auth login",
	Variables: providerKeys,
	State:     opencodeState,
	// It cannot start without this file.
	Guarded: []string{".config/opencode/.gitignore"},
	adjust: func(l Launch) (Settings, error) {
		// For a server passed over ACP it looks for an OAuth login at each request, under a lock that all its processes
		// share. One that is stopped just then leaves the lock for a minute, and the others start without their tools.
		servers := object{}
		for _, s := range l.Servers {
			server := describeServer(s)
			if servers[s.Name] = server; s.Headers["Authorization"] != "" {
				server["oauth"] = false
			}
		}
		env, err := opencodeEnv(l, object{
			"mcp":          servers,
			"autoupdate":   false,
			"experimental": object{"continue_loop_on_deny": true, "mcp_timeout": 300_000},
			"permission": object{
				"edit": "ask", "bash": "ask", "external_directory": "ask", "webfetch": "ask", "websearch": "ask",
				"tracker_*": "allow",
				// A sub-agent's permission request never reaches ACP, and the turn hangs.
				"task": "deny",
			},
		})
		return Settings{Env: env, HasServers: true}, err
	},
}

var opencode2 = Preset{
	Name:      "opencode2",
	Command:   []string{"opencode2", "acp"},
	Install:   "npm install -g @opencode/cli",
	Login:     "opencode2 auth login",
	Variables: providerKeys,
	State:     opencodeState,
	adjust: func(l Launch) (Settings, error) {
		// Servers passed over ACP hide behind a script tool, and race the first prompt.
		servers := object{}
		for _, s := range l.Servers {
			server := describeServer(s)
			if server["codemode"] = false; len(s.Command) == 0 {
				server["oauth"] = false
			}
			servers[s.Name] = server
		}
		var rules []object
		for _, action := range []string{"edit", "shell", "external_directory", "webfetch", "websearch"} {
			rules = append(rules, object{"action": action, "resource": "*", "effect": "ask"})
		}
		// Nobody is there to answer these two; questions go through the tracker.
		for _, action := range []string{"question", "subagent"} {
			rules = append(rules, object{"action": action, "resource": "*", "effect": "deny"})
		}
		env, err := opencodeEnv(l, object{"mcp": object{"servers": servers}, "permissions": rules})
		return Settings{Env: env, HasServers: true}, err
	},
}

// describeServer describes an MCP server in the words of OpenCode.
func describeServer(s Server) object {
	server, key, extra := object{"type": "remote", "url": s.URL}, "headers", s.Headers
	if len(s.Command) > 0 {
		server, key, extra = object{"type": "local", "command": s.Command}, "environment", s.Env
	}
	if len(extra) > 0 {
		server[key] = extra
	}
	return server
}

func opencodeEnv(l Launch, ours object) (map[string]string, error) {
	content, err := l.overlaid(opencodeConfig, ours)
	return map[string]string{
		opencodeConfig: content,
		// A repository's own opencode.json could switch the asking off.
		"OPENCODE_DISABLE_PROJECT_CONFIG": "1",
		// Its HTTP port is otherwise open to every local user.
		"OPENCODE_SERVER_PASSWORD": rand.Text(),
	}, err
}
