package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAConfigurationAndARoleAreJudgedAlikeFromWindows(f *testing.F) {
	f.Add(`url = "https://board.example.com"
[agents.coder]
preset = "opencode"
timeout = "1h"
access = "read-only"
profiles.fast = {model = "a"}
ssh = {host = "build.example.com", port = 22}
[projects.WEB.commands.test]
run = ["go", "test"]
args = ['^\w+$']
evidence = ["**/*.png"]
[mcp.docs]
command = ["docs"]
`, "+++\ntakes = [\"review\"]\nmcp = [\"docs\"]\n+++\nПроверяй.\n")
	f.Add("[agents.a]\ncommand = \"x\"\nother = 1", "+++\n")
	dir := f.TempDir()
	file := filepath.Join(dir, "runner.toml")
	f.Fuzz(func(t *testing.T, source, role string) {
		judge := func(save func(string) string) (prompt string, valid bool) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "role.md"), []byte(save(role)), 0o600))
			config, err := parse(file, []byte(save(source)))
			if err != nil {
				require.ErrorContains(t, err, file)
				return "", false
			}
			for name, agent := range config.Agents {
				agent.Role = "role.md" // and no other file of this machine
				config.Agents[name] = agent
			}
			read, err := config.role("role.md")
			require.True(t, err != nil || read.Prompt != "" && strings.Contains(role, read.Prompt))
			return read.Prompt, config.Validate() == nil
		}
		if strings.Contains(source+role, "\r") || strings.Contains(source+role, "\ufeff") || strings.Contains(source, `"""`) || strings.Contains(source, "'''") {
			return // a string of several lines keeps their ends
		}
		prompt, valid := judge(func(text string) string { return text })
		fromWindows, validFromWindows := judge(func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") })
		require.Equal(t, prompt, fromWindows)
		require.Equal(t, valid, validFromWindows)
	})
}
