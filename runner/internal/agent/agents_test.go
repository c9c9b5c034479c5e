//go:build e2e && agents

package agent_test

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/preset"
	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/sandbox"
)

func TestAgentsAskBeforeActing(t *testing.T) {
	if !mockmodel.Offline(t) {
		return
	}
	for _, name := range append(preset.Names(), mockmodel.ArchivedCodex) {
		t.Run(name, func(t *testing.T) { checkPreset(t, name, agent.Config{}) })
		t.Run(name+"-sandboxed", func(t *testing.T) { checkPreset(t, name, agent.Config{Sandbox: &sandbox.Policy{}}) })
	}
}

// The programs are installed together, so each command is traced to the package that brought it.
func TestAgentsSignInWithAProgramOfTheirOwnPackage(t *testing.T) {
	for _, name := range preset.Names() {
		known, err := preset.Lookup(name)
		require.NoError(t, err)
		if strings.HasPrefix(known.Login+" ", known.Command[0]+" ") {
			continue
		}
		var programs []string
		for _, pkg := range strings.Fields(strings.TrimPrefix(known.Install, "npm install -g ")) {
			manifest, err := os.ReadFile(mockmodel.Cache() + "/agents/node_modules/" + pkg + "/package.json")
			require.NoError(t, err)
			programs = slices.AppendSeq(programs, maps.Keys(gjson.GetBytes(manifest, "bin").Map()))
		}
		assert.Contains(t, programs, strings.Fields(known.Login)[0], name)
	}
}

func TestAgentsSignInWithAKey(t *testing.T) {
	if !mockmodel.Offline(t) {
		return
	}
	for name, advice := range map[string]string{"codex": "codex-acp cli login", mockmodel.ArchivedCodex: "npx @openai/codex login"} {
		t.Run(name, func(t *testing.T) {
			program := mockmodel.Script(func(r mockmodel.Request) mockmodel.Reply { return r.Play() }).Serve(t, name)
			// Without the scripted provider's settings, Codex wants a login of its own.
			program.Env["CODEX_HOME"] = t.TempDir()
			config := agent.Config{Preset: program.Preset, Dir: t.TempDir(), Env: process.Environment(nil, program.Env)}
			_, err := agent.Start(t.Context(), config)
			assert.Equal(t, api.CauseLogin, agent.Cause(err), "%v", err)
			assert.Equal(t, advice, agent.SignIn(err))

			config.Env = append(config.Env, "OPENAI_API_KEY=test")
			assert.NotEmpty(t, new(witness).start(t, config).Bookmark().Session)
		})
	}
}

func TestAgentsReportASubscriptionsLimit(t *testing.T) {
	if !mockmodel.Offline(t) {
		return
	}
	for _, name := range []string{"codex", mockmodel.ArchivedCodex} {
		t.Run(name, func(t *testing.T) {
			reset := time.Now().Add(50 * time.Hour).Truncate(time.Minute)
			program := mockmodel.Script(func(mockmodel.Request) mockmodel.Reply {
				return mockmodel.Reply{Status: http.StatusTooManyRequests, Code: "usage_limit_reached", ResetsAt: reset}
			}).Serve(t, name)
			program.Env["TZ"] = "Asia/Tokyo"
			s := new(witness).start(t, agent.Config{Preset: program.Preset, Env: process.Environment(nil, program.Env)})
			_, err := s.Prompt(t.Context(), "Work")
			assert.Equal(t, api.CauseOutage, agent.Cause(err), "%v", err)
			assert.True(t, reset.Equal(agent.ResetAt(err)), "%v gave %v", err, agent.ResetAt(err))
		})
	}
}
