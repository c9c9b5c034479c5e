package agent_test

import (
	"cmp"
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/agent"
)

const authRequired = `"error": {"code": -32000, "message": "Authentication required"}`

func TestAnAgentThatRequiresItIsSignedIn(t *testing.T) {
	t.Parallel()
	const (
		browser  = `{"id": "oauth", "name": "Log in with a browser"}`
		variable = `{"id": "own", "type": "env_var", "vars": [{"name": "OWN_KEY"}, {"name": "REGION", "optional": true}]}`
	)
	for name, c := range map[string]struct{ preset, env, methods, want string }{
		"a variable that is set": {env: "OWN_KEY=k", methods: browser + "," + variable, want: "own"},
		"a variable that is not": {methods: browser + "," + variable},
		"a key":                  {methods: browser + `, {"id": "k", "name": "API key"}`, want: "k"},
		"the only method":        {methods: `{"id": "stored"}`, want: "stored"},
		"a terminal":             {methods: `{"id": "login", "type": "terminal"}`},
		"a preset's key":         {preset: "codex", env: "CODEX_API_KEY=k", methods: browser + `, {"id": "api-key"}`, want: "api-key"},
		"a preset with no key":   {preset: "codex", methods: `{"id": "api-key"}`},
	} {
		t.Run(name, func(t *testing.T) {
			command, heard := canned{
				"initialize":  {hello(`"authMethods": [` + c.methods + `],`)},
				"session/new": {authRequired, opened("")},
			}.command(t)
			s, err := agent.Start(t.Context(), agent.Config{Preset: c.preset, Command: command, Env: []string{cmp.Or(c.env, "A=b")}, MayActUnasked: true})
			if c.want == "" {
				assert.Equal(t, api.CauseLogin, agent.Cause(err))
				assert.NotContains(t, heard(), "authenticate")
				return
			}
			require.NoError(t, err)
			s.Close()
			assert.Contains(t, heard(), fmt.Sprintf("authenticate {\"methodId\":%q}\nsession/new", c.want))
		})
	}
}

func TestSigningInKeepsTheEarlierSessionAndIsNeverUnasked(t *testing.T) {
	t.Parallel()
	greeting := hello(`"authMethods": [{"id": "stored"}], "agentCapabilities": {"loadSession": true},`)
	command, _ := canned{"initialize": {greeting}, "session/load": {authRequired}}.command(t)
	assert.True(t, new(witness).start(t, agent.Config{Command: command, Resume: agent.Bookmark{Session: "s"}}).Resumed())

	command, heard := canned{"initialize": {greeting}}.command(t)
	new(witness).start(t, agent.Config{Command: command})
	assert.NotContains(t, heard(), "authenticate")

	command, _ = canned{"initialize": {greeting}, "session/new": {authRequired},
		"authenticate": {`"error": {"code": -32603, "message": "No keychain"}`}}.command(t)
	_, err := agent.Start(t.Context(), agent.Config{Command: command})
	assert.EqualError(t, err, "Authentication required (signing in by stored: No keychain)")
	assert.Equal(t, api.CauseLogin, agent.Cause(err))
}

func TestAVersionThatCannotAskNeedsFullAccess(t *testing.T) {
	t.Parallel()
	const codex = "@agentclientprotocol/codex-acp"
	for _, c := range []struct {
		preset, name, version, modeID, modeName string
		asks                                    bool
		chosen                                  string
	}{
		{"codex", "codex-acp", "0.16.0", "read-only", "Read Only", true, ""},
		{"codex", codex, "1.7.0", "read-only", "Ask for approval", false, ""},
		{"codex", codex, "2.14.1", "read-only", "Read-only", true, "read-only"},
		{"codex", codex, "9.0.0", "agent", "Auto review", false, ""},
		{"claude", "claude", "9.0.0", "auto", "Auto", false, ""},
		{"pi", "pi-acp", "0.0.9", "off", "Off", false, ""},
		{"pi", "pi-acp", "0.1.0", "off", "Off", true, ""},
	} {
		t.Run(c.preset+" "+c.version, func(t *testing.T) {
			command, heard := canned{
				"initialize":  {hello(fmt.Sprintf(`"agentInfo": {"name": %q, "version": %q},`, c.name, c.version))},
				"session/new": {opened(fmt.Sprintf(`"modes": {"availableModes": [{"id": %q, "name": %q}]},`, c.modeID, c.modeName))},
			}.command(t)
			config := agent.Config{Preset: c.preset, Command: command}
			if !c.asks {
				_, err := agent.Start(t.Context(), config)
				assert.ErrorContains(t, err, c.version+" cannot be made to ask")
				config.MayActUnasked = true
			}
			var w witness
			w.start(t, config)
			assert.Equal(t, c.asks, len(w.of(api.EntryNote)) == 0)
			assert.Equal(t, c.chosen, regexp.MustCompile(`"modeId":"(.*?)"|$`).FindStringSubmatch(heard())[1])
		})
	}
}

func TestAFailureThatEndsTheTurnQuietlyIsFound(t *testing.T) {
	t.Parallel()
	say := func(text string) string {
		return fmt.Sprintf(`{"sessionUpdate": "agent_message_chunk", "content": {"text": %q}}`+"\n", text)
	}
	const (
		broken  = `{"sessionUpdate": "session_info_update", "_meta": {"codex": {"threadStatus": {"type": "systemError"}}}}` + "\n"
		ended   = `"result": {"stopReason": "end_turn"}`
		noRoom  = `"result": {"stopReason": "max_tokens"}`
		toolUse = `{"sessionUpdate": "tool_call", "toolCallId": "1"}` + "\n"
	)
	for name, c := range map[string]struct {
		preset, answer string
		cause          api.Cause
		full           bool
	}{
		"Codex is full":             {preset: "codex", answer: broken + say("Codex ran out of room") + ended, full: true},
		"Codex is away":             {preset: "codex", answer: broken + say("stream disconnected") + ended, cause: api.CauseOutage},
		"Copilot is limited":        {preset: "copilot", answer: say("Working.") + say("Error: You've hit your rate limit.") + ended, cause: api.CauseOutage},
		"no room for a word":        {answer: noRoom, full: true},
		"a long answer":             {answer: say("Well,") + noRoom},
		"a model speaks of a limit": {preset: "copilot", answer: say("I added the rate limit.") + ended},
		"a model quotes an error":   {preset: "copilot", answer: say("Error: rate limit") + toolUse + ended},
	} {
		t.Run(name, func(t *testing.T) {
			command, _ := canned{"session/prompt": {c.answer}}.command(t)
			_, err := new(witness).start(t, agent.Config{Preset: c.preset, Command: command, MayActUnasked: true}).Prompt(t.Context(), "Work")
			assert.Equal(t, c.full || c.cause != "", err != nil, "%v", err)
			assert.Equal(t, c.cause, agent.Cause(err))
			assert.Equal(t, c.full, agent.Full(err))
		})
	}
}

func TestTokensThatAreTotalsAreCountedOnce(t *testing.T) {
	t.Parallel()
	command, _ := canned{"session/prompt": {
		`"result": {"usage": {"inputTokens": 10, "outputTokens": 1}}`, `"result": {"usage": {"inputTokens": 25, "outputTokens": 3}}`,
		`"result": {"usage": {"inputTokens": 5, "outputTokens": 1}}`,
	}}.command(t)
	s := new(witness).start(t, agent.Config{Preset: "copilot", Command: command, MayActUnasked: true})
	prompt(t, s, "One")
	prompt(t, s, "Two")
	require.NoError(t, s.Renew(t.Context()))
	prompt(t, s, "Three")
	assert.Equal(t, api.Usage{InputTokens: 30, OutputTokens: 4}, s.Usage())
}

func TestAPresetsFilesGoWithItsProcess(t *testing.T) {
	t.Parallel()
	_, err := agent.Start(t.Context(), agent.Config{Preset: "qwen",
		Command: []string{"sh", "-c", `grep -l toolSearch "$QWEN_CODE_SYSTEM_DEFAULTS_PATH" >&2`}})
	require.Error(t, err)
	path := regexp.MustCompile(`/tmp/\S+`).FindString(err.Error())
	require.NotEmpty(t, path, err)
	assert.NoFileExists(t, path)

	_, err = agent.Start(t.Context(), agent.Config{Preset: "qwen", Command: []string{"no-such-qwen"}})
	assert.ErrorContains(t, err, "install it with: npm install -g @qwen-code/qwen-code")
}
