//go:build e2e

package main

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

func TestE2ETheOfficialInspectorListsAndCallsTools(t *testing.T) {
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	token := s.Agent("coder").Token
	dir := filepath.Join(cmp.Or(os.Getenv("TEAMBOARD_CACHE"), filepath.Join(os.Getenv("HOME"), ".cache", "teamboard")), "inspector")
	inspector := program{t: t, path: filepath.Join(dir, "node_modules", ".bin", "mcp-inspector"),
		env: []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Join(dir, "node", "bin") + ":" + os.Getenv("PATH")}}
	require.FileExists(t, inspector.path, "run scripts/install-inspector.sh")

	for key, target := range map[string][]string{
		"over HTTP":  {s.URL() + "/mcp", "--transport", "http", "--header", "Authorization: Bearer " + token},
		"over stdio": {newProgram(t).path, "mcp", "-e", "BE_TEAMBOARD=1", "-e", "TEAMBOARD_URL=" + s.URL(), "-e", "TEAMBOARD_TOKEN=" + token},
	} {
		inspect := func(args ...string) string {
			return inspector.run(0, append(append([]string{"--cli"}, target...), args...)...)
		}
		require.Contains(t, inspect("--method", "tools/list"), `"task_take"`)
		inspect("--method", "tools/call", "--tool-name", "task_create", "--tool-arg", "project=WEB", "title="+key, "priority=1")
		found := servertest.Do(t, s.Owner, api.TaskList, api.TaskListInput{TaskFilter: api.TaskFilter{Q: key}}).Items
		require.Len(t, found, 1)
		require.Equal(t, []any{"coder", 1}, []any{found[0].CreatedBy, found[0].Priority})
	}
}
