package mcp_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/mcp"
	"uix.su/teamboard/server/servertest"
)

func TestTheSkillsExamplesDoATask(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	key := s.Todo("WEB", "Look into exports", api.TaskFields{Description: api.Set("One line,\nand a \\ in another")}).Key
	skill := fetch(t, s.URL()+"/skill.md")
	require.Equal(t, mcp.Rules(), fetch(t, s.URL()+"/rules.md"))
	for _, tool := range mcp.AgentTools() {
		require.Contains(t, skill, "\n### "+tool.Spec.Name+"\n")
	}

	var script strings.Builder
	for _, example := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(skill, -1) {
		script.WriteString(example[1])
	}
	shell := exec.CommandContext(t.Context(), "sh", "-eu", "-c", script.String())
	shell.Env = append(os.Environ(), "TEAMBOARD_TOKEN="+s.Agent("coder").Token, "no_proxy=127.0.0.1")
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "the examples need curl and jq:\n%s", output)

	task := s.Task(key)
	require.Equal(t, api.StatusInReview, task.Status)
	require.Equal(t, "Wrote docs/findings.md.", task.Result)
	require.Len(t, task.Submitted, 1)
	require.Equal(t, `Starting with the "export" button.`, s.Events(api.EventMessage)[0].Data.Text)
}

func fetch(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}
