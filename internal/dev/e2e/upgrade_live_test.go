//go:build e2e

package e2e

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

// writeAcrossAPause is an agent that does half of its work, and the rest once the file that its argument names exists.
func writeAcrossAPause(t *scripted.Turn) error {
	if _, err := t.Shell("echo before >>work.txt"); err != nil {
		return err
	}
	if _, err := t.Shell("until [ -e '" + t.Args[0] + "' ]; do sleep 0.1; done; echo after >>work.txt"); err != nil {
		return err
	}
	_, err := t.Call("task_submit", object{"result": "Wrote both halves."})
	return err
}

func TestE2EUpgradeInMidWorkKeepsTheOldRunnersRun(t *testing.T) {
	token, data, address := rand.Text()+rand.Text(), dataDir(t), "127.0.0.1:"+freePort(t)
	open := func(teamboard string) *program {
		server := start(t, "", []string{"TEAMBOARD_OWNER_TOKEN=" + token}, teamboard, "serve", "--listen", address, "--data", data)
		awaitReady(server, "http://"+address)
		return server
	}
	release, goOn := released(t, "teamboard"), filepath.Join(t.TempDir(), "go-on")
	old := open(release)
	b := &board{Client: client.New("http://"+address, token), t: t}
	b.repo, _ = gittest.Seeded(t)
	servertest.Do(t, b, api.ProjectCreate, webAt(b.repo.Path))
	servertest.Do(t, b, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Begun before the upgrade", Status: api.StatusTodo})
	runner := b.runnerFrom(released(t, "teamboard-runner"), t.TempDir(), map[string]object{"coder": {"command": scripted.Command("pause", goOn)}})
	steps := func(run string) []api.Entry {
		return servertest.Do(t, b, api.RunTranscript, api.RunTranscriptInput{Run: run}).Items
	}
	var run string
	b.until(runner, "the first half in the transcript", func() bool {
		for _, r := range b.runs("WEB-1") {
			run = r.ID
		}
		return run != "" && len(steps(run)) > 0
	})
	before := steps(run)

	old.stop()
	server := open(built("teamboard"))
	require.Equal(t, api.StatusInProgress, servertest.Do(t, b, api.TaskGet, api.TaskInput{Task: "WEB-1"}).Status)
	require.NoError(t, os.WriteFile(goOn, nil, 0o600))

	// Waiting on the runner fails if its process ends.
	assert.Equal(t, api.MRMerged, b.done(runner, "WEB-1").MR.State)
	assert.Equal(t, "before\nafter", b.repo.Git("show", "main:work.txt"), "the agent began once")
	runs := b.runs("WEB-1")
	require.Len(t, runs, 1)
	assert.Equal(t, run, runs[0].ID)
	assert.Equal(t, api.EndCompleted, runs[0].EndReason)
	b.until(runner, "the rest of the transcript", func() bool { return len(steps(run)) > len(before) })
	assert.Equal(t, before[0].Text, steps(run)[0].Text)
	assert.Equal(t, api.MRMerged, b.finish(runner, "Begun after the upgrade").MR.State)
	runner.stop()

	// The way back, as docs/upgrading.md has it.
	backup := server.printed(`/\S+/before-upgrade-\S+\.zip`)
	server.stop()
	require.NoError(t, os.Rename(filepath.Join(data, "postgres"), filepath.Join(data, "postgres.newer")))
	execute(t, "", release, "restore", backup, "--data", data)
	open(release)
	tasks := servertest.Do(t, b, api.TaskList, api.TaskListInput{}).Items
	require.Len(t, tasks, 1)
	assert.Equal(t, api.StatusInProgress, tasks[0].Status)
}
