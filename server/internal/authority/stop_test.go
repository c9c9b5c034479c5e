package authority_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

// stops has each way to stop a run and let its task be taken again.
var stops = map[string]func(b *board, by api.Caller, run api.Run){
	"run.stop": func(b *board, by api.Caller, run api.Run) { b.do(by, "run.stop", in{"run": run.ID}) },
	"reassigning": func(b *board, by api.Caller, run api.Run) {
		b.do(by, "task.assign", in{"task": run.Task, "assignee": "architect"})
		b.do(by, "task.assign", in{"task": run.Task, "assignee": run.Member})
	},
	"cancelling": func(b *board, by api.Caller, run api.Run) {
		b.move(by, run.Task, "cancelled")
		b.move(by, run.Task, "todo")
	},
	"a pause": func(b *board, by api.Caller, run api.Run) {
		b.do(by, "member.update", in{"member": run.Member, "paused": true})
		b.do(by, "member.update", in{"member": run.Member, "paused": false})
	},
}

func TestAModelCannotStopAndStartWorkForEver(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "project.update", in{"project": "WEB", "max_attempts": 2})
	for name, stop := range stops {
		key := b.add(b.Owner, nil)
		stop(b, b.Owner, b.Take(b.coder, key))
		require.Zero(t, b.Task(key).Attempts, "%s by a person", name)
		stop(b, b.architect, b.Take(b.coder, key))
		require.Empty(t, b.Waits(key), name)
		stop(b, b.architect, b.Take(b.coder, key))
		require.Equal(t, []api.WaitCode{api.WaitAsk}, b.Waits(key), name)
	}
	require.Len(t, b.OpenAsks(), 1)
	require.Contains(t, b.OpenAsks()[0].Text, "stopped by a model")
}

func TestAModelCannotStopAndStartAReviewForEver(t *testing.T) {
	b := newBoard(t)
	reviewer := b.Agent("reviewer")
	for _, name := range []string{"run.stop", "a pause"} {
		key := b.add(b.Owner, in{"policy": in{"agent_approvals": 1}})
		b.work(key)
		for _, by := range []api.Caller{b.Owner, b.architect, b.architect, b.architect} {
			require.Empty(t, b.OpenAsks(), name)
			stops[name](b, by, b.Take(reviewer, key, api.RunReview))
		}
		require.Equal(t, "fruitless", b.OpenAsks()[0].Code, name)
		b.move(b.Owner, key, "cancelled")
	}
}
