package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/envflag"
)

func TestMistakesAreExplained(t *testing.T) {
	t.Setenv("TEAMBOARD_TOKEN", "")
	file := filepath.Join(t.TempDir(), "runner.toml")
	require.NoError(t, os.WriteFile(file, []byte("[agents.a]\ncommand = ['sh']\ntoken_env = 'ABSENT_TOKEN'\n"), 0o600))
	for line, want := range map[string]struct {
		code int
		text string
	}{
		"":                                {envflag.ExitUsage, "give --preset"},
		"docter":                          {envflag.ExitUsage, `unknown command "docter"`},
		"--preset nope":                   {envflag.ExitUsage, "opencode"},
		"--access root -- sh":             {envflag.ExitUsage, "access"},
		"--config " + file + " --slots 2": {envflag.ExitUsage, "--slots goes in the file"},
		"--config " + file:                {envflag.ExitFailure, "set ABSENT_TOKEN"},
		"sweep":                           {envflag.ExitFailure, "set TEAMBOARD_TOKEN"},
	} {
		var out strings.Builder
		root := newCommand()
		root.SetArgs(append([]string{}, strings.Fields(line)...))
		root.SetErr(&out)
		assert.Equal(t, want.code, envflag.Execute(t.Context(), root), line)
		assert.Contains(t, out.String(), want.text, line)
	}
}
