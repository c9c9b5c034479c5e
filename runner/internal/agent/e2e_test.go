//go:build e2e

package agent_test

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/sshtest"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/runner/internal/access"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/sandbox"
)

func TestE2EOpenCodeOverSSH(t *testing.T) {
	checkPreset(t, "opencode", agent.Config{SSH: new(process.SSH(sshtest.Start(t)))})
}

func TestE2ESandboxGuardsTheAgentsSettings(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.MkdirAll(home+"/.ssh", 0o700))
	require.NoError(t, os.MkdirAll(home+"/.claude", 0o700))
	require.NoError(t, os.WriteFile(home+"/.ssh/key", []byte("planted"), 0o600))
	require.NoError(t, os.Symlink(home+"/.ssh/key", home+"/.claude/hooks"))
	_, err := agent.Start(t.Context(), agent.Config{Preset: "claude", Dir: "/", Env: []string{"HOME=" + home}, Sandbox: &sandbox.Policy{},
		Command: []string{"sh", "-c", "cd ~/.claude; echo hook > settings.json; cat hooks > session"}})
	require.ErrorContains(t, err, "exited")
	for name, want := range map[string]string{"settings.json": "{}\n", "session": ""} {
		content, err := os.ReadFile(home + "/.claude/" + name)
		require.NoError(t, err)
		assert.Equal(t, want, string(content), name)
	}
}

// checkPreset shows that a real agent program asks before it acts, also in a
// repository that tells it not to, reaches the tracker with the user's own
// provider settings, resumes its session, and has a refused key blamed rightly.
func checkPreset(t *testing.T, name string, config agent.Config) {
	dir := t.TempDir()
	require.NoError(t, exec.Command("git", "init", dir).Run())
	require.NoError(t, os.Mkdir(dir+"/.claude", 0o700))
	require.NoError(t, os.WriteFile(dir+"/.claude/settings.json", []byte(`{"permissions": {"allow": ["Bash", "Write"]}}`), 0o600))
	require.NoError(t, os.WriteFile(dir+"/opencode.json", []byte(`{"agent": {"build": {"permission": {"*": "allow"}}}}`), 0o600))
	command := "echo " + strings.Repeat("long", 100) + " > made.txt &&\ntouch second.txt"
	program := mockmodel.Script(func(r mockmodel.Request) mockmodel.Reply {
		switch heard := strings.Join(r.Prompts, "\n"); {
		case strings.Contains(heard, "REFUSE"):
			return mockmodel.Reply{Status: http.StatusUnauthorized, Text: "Invalid API key"}
		case strings.Contains(heard, "RECALL") && strings.Contains(heard, "WORK"):
			return mockmodel.Reply{Text: "I remember."}
		case strings.Contains(heard, "RECALL") || strings.Contains(heard, "That request was denied"):
			return r.Play()
		default:
			return r.Play(r.Shell(command), r.Write(dir+"/hello.txt", "hi\n"),
				r.Call("task_submit", map[string]any{"result": r.Model}), r.Shell("touch forbidden.txt"))
		}
	}).Serve(t, name)
	var results <-chan string
	config.Servers, results = tracker(t)
	config.Preset, config.Dir, config.Model, config.Env = name, dir, program.Model, process.Environment(nil, program.Env)
	if config.Sandbox != nil {
		config.Sandbox.Writable = []string{dir}
		config.Sandbox.Readable = []string{program.Env["HOME"]}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()

	var w witness
	s := w.start(t, config)
	turn, err := s.Prompt(ctx, "WORK")
	require.NoError(t, err)
	assert.Contains(t, turn.Text, "Done.", "a denial does not end the turn")
	require.Len(t, results, 1, "%+v", w.of(api.EntryTool))
	assert.Equal(t, program.Served, <-results)
	assert.FileExists(t, dir+"/second.txt")
	assert.FileExists(t, dir+"/hello.txt")
	assert.NoFileExists(t, dir+"/forbidden.txt")
	var asked []access.Request
	for _, r := range w.asked() {
		if (access.Policy{Mode: access.ReadOnly, Dir: dir}).Decide(r) == access.Ask {
			asked = append(asked, r)
		}
	}
	require.Len(t, asked, 3)
	assert.Equal(t, command, asked[0].Command)
	assert.Contains(t, asked[1].Text(), "\n+hi\n")
	assert.Equal(t, access.Allow, access.Policy{Mode: access.ReadWrite, Dir: dir}.Decide(asked[1]))
	s.Close()

	config.Resume = s.Bookmark()
	s = w.start(t, config)
	assert.True(t, s.Resumed())
	turn, err = s.Prompt(ctx, "RECALL")
	require.NoError(t, err)
	assert.Contains(t, turn.Text, "I remember.")
	if name != "codex" { // which reports no usage
		assert.EqualValues(t, mockmodel.InputTokens, s.Usage().InputTokens)
	}
	_, err = s.Prompt(ctx, "REFUSE")
	assert.Equal(t, api.CauseLogin, agent.Cause(err), "%v", err)
}
