package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

// reassigned has first write a file, and gives its task to second while the remote runs the hook on every push.
func reassigned(t *testing.T, hook string) (tm *team, key string, second *puppet) {
	tm = newTeam(t, unreviewed)
	first, second := tm.hire("first", runner.Agent{}), tm.hire("second", runner.Agent{})
	key = tm.Todo("WEB", "Greet", api.TaskFields{Assignee: api.Set("first")}).Key
	tm.start()
	first.next().write("half.txt", "half")
	require.NoError(t, os.WriteFile(filepath.Join(tm.remote, "hooks", "pre-receive"), []byte("#!/bin/sh\n"+hook), 0o755))
	servertest.Do(t, tm.Owner, api.TaskAssign, api.TaskAssignInput{Task: key, Assignee: api.Set("second")})
	return tm, key, second
}

func TestNextHolderWaitsForTheStoppedRunsSave(t *testing.T) {
	tm, key, second := reassigned(t, "while [ ! -e open ]; do sleep 0.1; done")
	tm.eventually("the next run says that it waits", func() bool {
		return strings.Contains(describe(tm.transcript(tm.live(key).ID)), "Waiting for first's stopped run")
	})
	assert.Empty(t, second.turns)
	require.NoError(t, os.WriteFile(filepath.Join(tm.remote, "open"), nil, 0o600))

	turn := second.next("holds unfinished work", "comes from a run of first.", "A run of first was stopped after")
	assert.NotContains(t, turn.Prompt, "may be missing")
	turn.submit("Finished.")
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "half", tm.show("main", "half.txt"))
}

func TestNextHolderIsToldOfASaveThatFailed(t *testing.T) {
	_, _, second := reassigned(t, "exit 1")
	turn := second.next("A run of first was stopped", "may be missing", "stays on the runner's host")
	assert.NoFileExists(t, filepath.Join(turn.Dir, "half.txt"))
}
