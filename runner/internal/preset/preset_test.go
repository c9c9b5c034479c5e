package preset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func withConfig(content string) Launch {
	return Launch{Getenv: func(string) string { return content }}
}

func TestOpenCodeKeepsTheUsersSettingsButAsks(t *testing.T) {
	settings, err := opencode.Settings(withConfig(`{"model": "own/m", "permission": {"bash": "allow", "skill": "deny"}}`))
	require.NoError(t, err)
	assert.Equal(t, `["own/m","ask","deny"]`, gjson.Get(settings.Env[opencodeConfig], "[model,permission.bash,permission.skill]").Raw)

	for _, broken := range []string{"{", "null", "[]"} {
		_, err = opencode.Settings(withConfig(broken))
		assert.ErrorContains(t, err, "is not a JSON object")
	}
}

func TestOpenCode2DeclaresServersWithNoNulls(t *testing.T) {
	launch := withConfig("")
	launch.Servers = []Server{{Name: "docs", URL: "https://example.com/mcp"}, {Name: "local", Command: []string{"tool", "serve"}}}
	settings, err := opencode2.Settings(launch)
	require.NoError(t, err)
	assert.True(t, settings.HasServers)
	assert.JSONEq(t, `{
		"docs": {"type": "remote", "url": "https://example.com/mcp", "oauth": false, "codemode": false},
		"local": {"type": "local", "command": ["tool", "serve"], "codemode": false}}`,
		gjson.Get(settings.Env[opencodeConfig], "mcp.servers").Raw)
}

func TestOpenCodeKeepsOAuthForAServerWithNoToken(t *testing.T) {
	launch := withConfig(`{"mcp": {"own": {"type": "local", "command": ["own"]}}}`)
	launch.Servers = []Server{{Name: "docs", URL: "https://example.com/mcp"},
		{Name: "tracker", URL: "http://127.0.0.1:1/mcp", Headers: map[string]string{"Authorization": "Bearer x"}}}
	settings, err := opencode.Settings(launch)
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"own": {"type": "local", "command": ["own"]},
		"docs": {"type": "remote", "url": "https://example.com/mcp"},
		"tracker": {"type": "remote", "url": "http://127.0.0.1:1/mcp", "headers": {"Authorization": "Bearer x"}, "oauth": false}}`,
		gjson.Get(settings.Env[opencodeConfig], "mcp").Raw)
}
