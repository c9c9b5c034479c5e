package runner_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/runner"
)

func load(t *testing.T, source string) error {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tester.md"), []byte("+++\ntakes = ['review']\nmcp = ['browser']\n+++\nTest it."), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "runner.toml"), []byte(source), 0o600))
	config, err := runner.Load(filepath.Join(dir, "runner.toml"))
	if err != nil {
		return err
	}
	return config.Validate()
}

func TestDocumentedConfigurationLoads(t *testing.T) {
	page, err := os.ReadFile("../docs/runner.md")
	require.NoError(t, err)
	example := regexp.MustCompile("(?s)```toml\n(.*?)```").FindSubmatch(page)
	require.NoError(t, load(t, "\ufeff"+string(example[1])))
}

func TestBadConfigurationIsNamed(t *testing.T) {
	const agent = "[agents.a]\npreset = 'opencode'\n"
	for source, problem := range map[string]string{
		"":                                 "at least one",
		"url = 'board:8080'\n" + agent:     "url:",
		"[agents.a]\n":                     "agents.a.preset: name a preset",
		"[agents.a]\npreset = 'nope'":      "agents.a.preset",
		"[agents.a]\ncommand = 'my --acp'": "runner.toml:2: this setting is an array",
		agent + "slot = 2":                 "runner.toml:3: unknown setting agents.a.slot",
		agent + "token = 'abc'":            "unknown setting agents.a.token",
		agent + "slots = -1":               "agents.a.slots",
		agent + "timeout = 30":             "missing unit",
		agent + "timeout = '-1m'":          "agents.a.timeout",
		agent + "role = 'codre'":           "agents.a.role",
		agent + "role = 'tester.md'":       "no [mcp.browser]",
		agent + "access = 'root'":          "agents.a.access",
		agent + "sandbox_write = ['/x']":   "agents.a.sandbox",

		agent + "access = 'all'\nmax_access = 'execute'":     "beyond max_access",
		agent + "token_env = 'T'\npass_env = ['T']":          "never passed on",
		agent + "ssh.host = 'box'":                           "agents.a.ssh",
		agent + "profiles.Strong.model = 'x'":                "agents.a.profiles.Strong: a profile is named",
		agent + "profiles.s.command = ['x']":                 "unknown setting agents.a.profiles.s.command",
		agent + "role = 'reviewer'\nprofiles.s.model = 'x'":  "this agent does none",
		agent + "[commands.t]\nargs = ['(']":                 "commands.t.args",
		agent + "[commands.t]\nevidence = ['[']":             "commands.t.evidence",
		agent + "[projects.W]\ncommands.t.run = []":          "projects.W.commands.t.run",
		agent + "[projects.W]\nrepo_url = 'https://a:b@h/r'": "git_token_env",
		agent + "[mcp.tracker]\nurl = 'http://127.0.0.1/'":   "mcp.tracker",
	} {
		require.ErrorContains(t, load(t, source), problem, source)
	}
}
