package runner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
)

func TestConflictThatBreaksTheSetupReachesTheAgent(t *testing.T) {
	tm := newTeam(t, humanReview)
	coder := tm.hire("coder", runner.Agent{})
	tm.config.Projects = map[string]runner.Project{"WEB": {Setup: []string{"sh", "-c", "! grep '^<<<' README.md"}}}
	key := tm.todo("Rename")
	tm.start()
	turn := coder.next()
	turn.write("README.md", "mine\n")
	turn.submit("Renamed.")
	tm.WaitStatus(key, api.StatusInReview)
	tm.commit("README.md", "theirs\n")
	tm.judge(key, api.Approve, "")

	turn = coder.next("conflicts with main", "the project's setup failed")
	turn.write("README.md", "ours\n")
	turn.submit("Resolved.")
	tm.judge(key, api.Approve, "")
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "ours\n", tm.show("main", "README.md"))
}

func TestSetupThatFailsOnTheBaseFailsTheRun(t *testing.T) {
	tm := newTeam(t, humanReview)
	tm.hire("coder", runner.Agent{})
	tm.config.Projects = map[string]runner.Project{"WEB": {Setup: []string{"false"}}}
	tm.todo("Rename")
	tm.start()
	run := tm.WaitEvent(func(e api.Event) bool { return e.Type == api.EventRunEnded }).Data.Run
	assert.Equal(t, api.EndFailed, run.EndReason)
	assert.Contains(t, run.Reason, "setup failed")
}
