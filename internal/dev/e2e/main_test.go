//go:build e2e

package e2e

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/double/mockmodel"
)

const greeting = "Hello from Team Board"

func TestE2EMainPath(t *testing.T) {
	server, _ := serve(t, nil)
	walkMainPath(t, server, nil, nil)
}

// walkMainPath lets the browser play the owner, from the printed link to the
// approval, and pastes the command that it is shown into a shell.
func walkMainPath(t *testing.T, server *program, chromiumArgs, runnerEnv []string) {
	opencode := mockmodel.Script(func(r mockmodel.Request) mockmodel.Reply {
		if !strings.Contains(r.Prompts[0], "Add a greeting") {
			return r.Play()
		}
		return r.Play(
			r.Write("hello.txt", greeting+"\n"),
			r.Call("chat_send", object{"text": "I wrote the greeting to hello.txt."}),
			r.Call("task_submit", object{"result": "Added hello.txt."}))
	}).Serve(t, "opencode")
	repo, _ := gittest.Seeded(t)
	commandFile := t.TempDir() + "/command"

	browser := start(t, "../../../web", append(os.Environ(),
		"WELCOME_URL="+server.printed(`https?://\S+/welcome\S+`), "REPO_URL="+repo.Path,
		"COMMAND_FILE="+commandFile, "CHROMIUM_ARGS="+strings.Join(chromiumArgs, " ")), "npm", "run", "e2e:main")
	var command []byte
	browser.until("the runner's command", func() bool {
		command, _ = os.ReadFile(commandFile)
		return len(command) > 0
	})
	opencode.Env["PATH"] = built("") + ":" + opencode.Env["PATH"]
	// The settings that keep OpenCode offline must be let through.
	runnerEnv = append(runnerEnv, "TEAMBOARD_PASS_ENV="+strings.Join(slices.Collect(maps.Keys(opencode.Env)), ","))
	for name, value := range opencode.Env {
		runnerEnv = append(runnerEnv, name+"="+value)
	}
	runner := start(t, "", runnerEnv, "sh", "-c", string(command))

	runner.until("the browser's end", func() bool {
		select {
		case <-browser.done:
			return true
		default:
			return false
		}
	})
	require.NoError(t, browser.err)
	assert.Equal(t, greeting, repo.Git("show", "main:hello.txt"))
	assert.Contains(t, repo.Git("log", "--format=%an", "main", "--", "hello.txt"), "coder")
}
