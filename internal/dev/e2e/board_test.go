//go:build e2e

package e2e

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/servertest"
)

type object = map[string]any

// serve starts `teamboard serve`, with its private PostgreSQL, and returns its address.
func serve(t *testing.T, env []string, flags ...string) (*program, string) {
	return serveFrom(t, built("teamboard"), dataDir(t), env, flags...)
}

// dataDir is not t.TempDir, which the account that PostgreSQL drops to cannot enter.
func dataDir(t *testing.T) string {
	data, err := os.MkdirTemp("", "teamboard-data-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(data) })
	return data
}

func serveFrom(t *testing.T, teamboard, data string, env []string, flags ...string) (*program, string) {
	address := "127.0.0.1:" + freePort(t)
	server := start(t, "", env, append([]string{teamboard, "serve", "--listen", address, "--data", data}, flags...)...)
	awaitReady(server, "http://"+address)
	return server, address
}

func awaitReady(server *program, url string) {
	server.until("readiness", func() bool {
		answer, err := http.Get(url + "/readyz")
		return err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusOK
	})
}

// board is a running tracker with the project WEB, whose work needs no person's approval.
type board struct {
	*client.Client
	t    *testing.T
	repo *gittest.Dir
	// runnerEnv and commands are for its runners. With commands, the reviewer runs them.
	runnerEnv []string
	commands  object
}

func newBoard(t *testing.T, agentApprovals int) *board {
	token := rand.Text() + rand.Text()
	_, address := serve(t, []string{"TEAMBOARD_OWNER_TOKEN=" + token})
	b := &board{Client: client.New("http://"+address, token), t: t}
	b.repo, _ = gittest.Seeded(t)
	servertest.Do(t, b, api.ProjectCreate, api.ProjectCreateInput{Key: "WEB", Name: "Web", ProjectFields: api.ProjectFields{
		Repo:        api.Set(api.RepoPatch{URL: b.repo.Path}),
		Policy:      api.Set(api.PolicyPatch{HumanApprovals: api.Set(0), AgentApprovals: api.Set(agentApprovals)}),
		MaxAttempts: api.Set(2),
	}})
	return b
}

// runner adds the agents as members, and starts a runner whose files all lie in dir.
func (b *board) runner(dir string, agents map[string]object) *program {
	return b.runnerFrom(built("teamboard-runner"), dir, agents)
}

func (b *board) runnerFrom(runner, dir string, agents map[string]object) *program {
	for name, agent := range agents {
		level := api.LevelWorker
		if agent["role"] == "architect" {
			level = api.LevelManager
		}
		member := servertest.Do(b.t, b, api.MemberCreate,
			api.MemberCreateInput{Name: name, Kind: api.KindAgent, MemberFields: api.MemberFields{
				Level: level, Runner: api.Set(b.commands != nil && name == "reviewer")}})
		file := filepath.Join(dir, name+".token")
		require.NoError(b.t, os.WriteFile(file, []byte(member.Token), 0o600))
		agent["token_file"] = file
	}
	config, err := toml.Marshal(object{"url": b.URL(), "work_dir": dir + "/work", "agents": agents, "commands": b.commands})
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(dir+"/runner.toml", config, 0o600))
	return start(b.t, dir, b.runnerEnv, runner, "--config", dir+"/runner.toml")
}

// finish creates a task, and returns it once the runner's agent has done it.
func (b *board) finish(runner *program, title string) api.TaskDetail {
	key := servertest.Do(b.t, b, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: title, Status: api.StatusTodo}).Key
	return b.done(runner, key)
}

func (b *board) done(runner *program, key string) (task api.TaskDetail) {
	b.until(runner, key+" done", func() bool {
		task = servertest.Do(b.t, b, api.TaskGet, api.TaskInput{Task: key})
		return task.Status == api.StatusDone
	})
	return task
}

// until waits for a condition, and fails at once if a run fails.
func (b *board) until(runner *program, what string, holds func() bool) {
	runner.until(what, func() bool {
		for _, run := range b.runs("") {
			require.NotEqual(b.t, api.EndFailed, run.EndReason, "%s run of %s: %s", run.Kind, run.Member, run.Reason)
		}
		return holds()
	})
}

func (b *board) runs(task string) []api.Run {
	return servertest.Do(b.t, b, api.RunList, api.RunListInput{Task: task}).Items
}

// ask waits for something that needs a person.
func (b *board) ask(runner *program) api.Ask {
	var asks []api.Ask
	b.until(runner, "an Ask", func() bool {
		asks = servertest.Do(b.t, b, api.AskList, api.AskListInput{State: api.AskOpen}).Items
		return len(asks) > 0
	})
	return asks[0]
}
