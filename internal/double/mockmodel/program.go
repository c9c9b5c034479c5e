package mockmodel

import (
	"cmp"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// ArchivedCodex stands, in place of a preset's name, for the codex preset with its former adapter.
const ArchivedCodex = "codex-archived"

// Program is a preset's real agent program, set up as a user would set it up
// for a provider of their own: here, the scripted one.
type Program struct {
	// Env has an empty HOME, and a PATH that leads to the installed program.
	Env map[string]string
	// Model selects a model other than the default, which the server knows as Served.
	Model, Served string
	Preset        string
}

// Serve starts the model server until the test ends, and points a preset's program at it.
func (s Script) Serve(t testing.TB, preset string) Program {
	server := httptest.NewServer(Script(func(r Request) Reply {
		r.program = preset
		return s(r)
	}))
	t.Cleanup(server.Close)
	home := t.TempDir()
	p := Program{Preset: strings.TrimSuffix(preset, "-archived"), Model: "m2", Served: "m2", Env: map[string]string{"HOME": home, "PATH": installed(t, preset), "npm_config_offline": "true"}}
	for _, name := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		p.Env["XDG_"+name+"_HOME"] = ""
	}
	write := func(path, content string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, path)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, path), []byte(content), 0o600))
	}
	switch preset {
	case "opencode", "opencode2":
		p.Model, p.Env["OPENCODE_PURE"] = "mock/m2", "1"
		for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS"} {
			p.Env["OPENCODE_DISABLE_"+feature] = "1"
		}
		write(".config/opencode/opencode.json", fmt.Sprintf(opencodeSettings, server.URL))
	case "claude":
		p.Model = "haiku"
		p.Env["ANTHROPIC_API_KEY"], p.Env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "test", "1"
		p.Env["ANTHROPIC_DEFAULT_HAIKU_MODEL"], p.Env["CLAUDE_CODE_MAX_RETRIES"] = "m2", "0"
		write(".claude/settings.json", fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q}}`, server.URL))
	case "codex", ArchivedCodex:
		p.Env["MOCK_KEY"] = "test"
		write(".codex/config.toml", fmt.Sprintf(codexSettings, server.URL))
	case "gemini":
		p.Env["GOOGLE_GEMINI_BASE_URL"], p.Env["GEMINI_API_KEY"], p.Env["METADATA_SERVER_DETECTION"] = server.URL, "test", "none"
		write(".gemini/settings.json", geminiSettings)
	case "deepseek":
		p.Model, p.Served = "deepseek-v4-pro", "deepseek-v4-pro"
		p.Env["DEEPSEEK_BASE_URL"], p.Env["DEEPSEEK_API_KEY"], p.Env["DSH_TELEMETRY_DISABLED"] = server.URL, "test", "1"
	case "qwen":
		p.Env["OPENAI_BASE_URL"], p.Env["OPENAI_API_KEY"], p.Env["OPENAI_MODEL"] = server.URL+"/v1", "test", "m1"
		write(".qwen/settings.json", qwenSettings)
	case "pi":
		p.Model, p.Env["PI_OFFLINE"] = "mock/m2", "1"
		write(".pi/agent/models.json", fmt.Sprintf(piModels, server.URL))
		write(".pi/agent/settings.json", piSettings)
	case "copilot":
		p.Env["COPILOT_PROVIDER_BASE_URL"], p.Env["COPILOT_PROVIDER_API_KEY"] = server.URL+"/v1", "test"
		p.Env["COPILOT_MODEL"], p.Env["COPILOT_OFFLINE"] = "m1", "true"
	}
	return p
}

// Cache is where scripts/install-*.sh put their programs.
func Cache() string {
	return cmp.Or(os.Getenv("TEAMBOARD_CACHE"), filepath.Join(os.Getenv("HOME"), ".cache", "teamboard"))
}

// installed returns a PATH that leads to the preset's program.
func installed(t testing.TB, preset string) string {
	cache := Cache()
	if preset == "opencode" {
		require.FileExists(t, cache+"/opencode/version", "run scripts/install-opencode.sh")
		return cache + "/opencode/bin:" + os.Getenv("PATH")
	}
	require.FileExists(t, cache+"/agents/version", "run scripts/install-agents.sh")
	if preset == ArchivedCodex {
		return fmt.Sprintf("%[1]s/node/bin:%[1]s/archived/node_modules/.bin:%s", cache+"/agents", os.Getenv("PATH"))
	}
	return fmt.Sprintf("%[1]s/bin:%[1]s/node/bin:%[1]s/node_modules/.bin:%s", cache+"/agents", os.Getenv("PATH"))
}

// Offline runs the calling top-level test again in a network namespace that
// has only loopback, and reports whether this is that run.
func Offline(t *testing.T) bool {
	const inside = "TEAMBOARD_TEST_OFFLINE"
	if os.Getenv(inside) != "" {
		return true
	}
	self, err := os.Executable()
	require.NoError(t, err)
	_, subtests, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	cmd := exec.CommandContext(t.Context(), "bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent",
		self, "-test.v", "-test.run", "^"+t.Name()+"$/"+subtests)
	cmd.Env = append(os.Environ(), inside+"=1")
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	require.NoError(t, cmd.Run(), "in the namespace, which needs Linux and bubblewrap")
	return false
}

const opencodeSettings = `{
 "share": "disabled", "snapshot": false, "lsp": false, "formatter": false,
 "enabled_providers": ["mock"], "model": "mock/m1", "agent": {"title": {"disable": true}},
 "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "test"},
  "models": {
   "m1": {"tool_call": true, "limit": {"context": 128000, "output": 4096}, "cost": {"input": 3, "output": 15}},
   "m2": {"tool_call": true, "limit": {"context": 128000, "output": 4096}, "cost": {"input": 3, "output": 15}}}}}}`

const codexSettings = `model = "m1"
model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

const geminiSettings = `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "m1"},
 "privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false, "maxAttempts": 1}}`

const qwenSettings = `{"model": {"generationConfig": {"maxRetries": 0}}, "privacy": {"usageStatisticsEnabled": false}}`

const piModels = `{"providers": {"mock": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": "test",
 "models": [{"id": "m1"}, {"id": "m2"}]}}}`

const piSettings = `{"defaultProvider": "mock", "defaultModel": "m1", "quietStartup": true, "retry": {"enabled": false}}`
