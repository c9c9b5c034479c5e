//go:build e2e

package merge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/actions"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

// waitHeld waits until a task says that it waits for these jobs on a commit of the base.
func (tm *team) waitHeld(key, commit, jobs string) {
	tm.t.Helper()
	wait := tm.waitFor(key, "main ("+commit[:10]+"): "+jobs+". ").WaitingFor[0]
	require.Equal(tm.t, []any{api.WaitMerge, "wait.base_ci"}, []any{wait.Code, keyOf(wait.Wording)})
}

func (tm *team) mergeCommit(key string) string {
	tm.t.Helper()
	return tm.WaitStatus(key, api.StatusDone).MR.MergeCommit
}

func TestE2EAQueueOnGiteaActionsNamesTheMergeThatBrokeTheBase(t *testing.T) {
	t.Parallel()
	const workflow = "name: CI\non:\n  push:\n    branches: [main]\njobs:\n  test:\n    runs-on: any\n    steps:\n      - run: go test ./...\n"
	const test = "CI / test (push)"
	g := newGiteaTeam(t, unreviewed, pollEvery(time.Second), settleSlowly)
	runner := g.actionsRunner()
	take := func(commit string) (job *actions.Job) {
		g.until("the job starts", func() bool {
			var err error
			job, err = runner.Take(t.Context())
			require.NoError(t, err)
			return job != nil
		})
		require.Equal(t, commit, job.Context.SHA)
		return job
	}
	finish := func(job *actions.Job, result actions.Result) {
		require.NoError(t, runner.Finish(t.Context(), job, result, "log\n"))
	}

	start := g.pushByHand("main", files{".gitea/workflows/ci.yaml": workflow})
	job := take(start)
	g.until("Gitea shows the job", func() bool { return g.hasStatus(start) })
	culprit := g.change(files{"bad": "bad"})
	g.waitHeld(culprit, start, test)
	innocent := g.change(files{"a": "a"})
	g.waitFor(innocent, "behind "+culprit)
	finish(job, actions.Success)

	bad := g.mergeCommit(culprit)
	g.waitHeld(innocent, bad, test)
	g.Restart()
	finish(take(bad), actions.Failure)
	asked := g.waitAsk("base_red", culprit)
	require.Equal(t, "notice.base_red", keyOf(asked.Wording), "there is no other suspect")

	// The red base stops nothing, and the revert passes a task that waits.
	after := g.mergeCommit(innocent)
	waiting := g.change(files{"b": "b"})
	g.waitHeld(waiting, after, test)
	g.answer(asked, "revert")
	undone := g.mergeCommit(g.Task(culprit).RevertedBy)
	g.waitHeld(waiting, undone, test)
	g.until("Gitea cancels the job that was overtaken", func() bool { return g.isCancelled(after) })
	finish(take(undone), actions.Success)

	// A push by hand overtakes a merge, and fails.
	overtaken := g.mergeCommit(waiting)
	job = take(overtaken)
	pushed := g.pushByHand("main", files{"c": "c"})
	finish(take(pushed), actions.Failure)
	finish(job, actions.Success) // Gitea shows a running job as cancelled only once its runner has called, whatever that says
	g.until("Gitea cancels the job of the merge", func() bool { return g.isCancelled(overtaken) })
	require.Contains(t, g.waitAsk("base_red", waiting).Text, "only together with "+pushed[:10])
	require.Len(t, g.Events(api.EventAskCreated), 2)
}

func TestE2EAJobThatNeverEndsHoldsTheQueueOnce(t *testing.T) {
	t.Parallel()
	g := patientGitHub(t, unreviewed, settleSlowly)
	_, none := g.merged("no jobs yet")
	_, first := g.merged("so nothing waits")
	g.forge.Status(none, "test", "success")
	second := g.change(files{"a": "a"})
	g.waitHeld(second, first, "test") // which has yet to appear
	g.forge.Status(first, "deploy", "pending")
	g.forge.Status(first, "test", "success")
	g.waitHeld(second, first, "deploy")

	g.Stop()
	g.clock.Advance(server.DefaultBaseWait)
	g.Restart()
	tip := g.mergeCommit(second)
	require.Contains(t, g.waitNotice("base_ci_overdue").Data.Text, "in time: deploy.")
	g.forge.Status(tip, "deploy", "pending")
	g.forge.Status(tip, "test", "pending")
	third := g.change(files{"b": "b"})
	g.waitHeld(third, tip, "test")
	g.forge.Status(tip, "test", "success")

	// Once it has ended, it is awaited again.
	tip = g.mergeCommit(third)
	g.forge.Status(tip, "deploy", "success")
	g.forge.Status(tip, "test", "success")
	_, tip = g.merged("c")
	last := g.change(files{"d": "d"})
	g.waitHeld(last, tip, "deploy, test")

	// Each push by hand has its own time, but the task does not wait for them all.
	g.clock.Advance(slowSettle)
	pushed := g.pushByHand("main", files{"e": "e"})
	g.repo.Check(tip, double.Check{Suite: "CI", Name: "lint", State: "cancelled"})
	g.repo.Check(pushed, double.Check{Suite: "CI", Name: "lint", State: "in_progress"})
	g.waitFor(last, pushed[:10])
	g.clock.Advance(server.DefaultBaseWait - slowSettle)
	g.mergeCommit(last)
	require.Len(t, g.Events(api.EventNotice), 1)
}

func TestE2EABaseWhoseCIMayNotBeReadHoldsTheQueueOnce(t *testing.T) {
	t.Parallel()
	g := patientGitHub(t, unreviewed)
	g.repo.Bot.Forbid("checks/list-for-ref")
	key := g.change(files{"a": "a"})
	g.waitFor(key, "cannot read")
	g.clock.Advance(server.DefaultBaseWait)
	g.mergeCommit(key)
	g.waitNotice("base_ci_unread")
	g.merged("b")
	require.Empty(t, servertest.Do(t, g.Owner, api.InboxList, api.InboxListInput{}).Items)
}
