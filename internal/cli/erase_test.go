package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestCancellingNamesTheTasksThatDependOnIt(t *testing.T) {
	s := board(t)
	first := s.Todo("WEB", "Schema", api.TaskFields{})
	second := s.Todo("WEB", "Reports", api.TaskFields{DependsOn: api.Set([]string{first.Key})})
	require.Contains(t, ok(t, "task", "dependents", first.Key), "Reports")
	require.Contains(t, run(t, "", "task", "move", first.Key, "cancelled").err, "  WEB-2  Reports\n")
	require.Empty(t, run(t, "", "task", "move", second.Key, "cancelled").err)
}

func TestMistakesAreUndoneFromTheCommandLine(t *testing.T) {
	s := board(t)
	s.Agent("coder")
	ok(t, "member", "update", "coder", "--disabled")
	listed := run(t, "", "member", "list")
	require.NotContains(t, listed.out, "coder")
	require.Equal(t, "Disabled: coder.\n", listed.err)
	ok(t, "member", "delete", "coder")
	require.Empty(t, run(t, "", "member", "list").err)

	ok(t, "file", "write", "WEB", "keys.txt", "12345")
	require.Equal(t, "versions: 1\nbytes: 5\n", ok(t, "file", "purge", "WEB", "keys.txt"))

	ok(t, "project", "update", "WEB", "--archived")
	require.NotContains(t, ok(t, "project", "list"), "WEB")
	ok(t, "project", "update", "WEB", "--archived=false")
	require.Contains(t, ok(t, "project", "list"), "WEB")
	ok(t, "project", "update", "WEB", "--archived")
	require.Contains(t, ok(t, "project", "list", "--archived"), "WEB")
	ok(t, "project", "delete", "WEB")
	require.NotContains(t, ok(t, "project", "list", "--archived"), "WEB")
}
