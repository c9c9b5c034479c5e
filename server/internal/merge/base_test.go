//go:build e2e

package merge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/servertest"
)

var unreviewed = api.PolicyPatch{HumanApprovals: api.Set(0)}

// merged returns a new task, and the commit as which it has merged.
func (tm *team) merged(file string) (key, commit string) {
	tm.t.Helper()
	key = tm.change(files{file: file})
	return key, tm.WaitStatus(key, api.StatusDone).MR.MergeCommit
}

func (tm *team) waitWatches(left int) {
	tm.t.Helper()
	db := tb.Observe(tm.t, tm.Config.DatabaseURL)
	tm.until("the watching ends", func() (ended bool) {
		tm.clock.Advance(server.DefaultCIWait)
		require.NoError(tm.t, db.QueryRow(tm.t.Context(), "select count(*) = $1 from base_watches", left).Scan(&ended))
		return ended
	})
}

func TestE2ETheMergeThatTurnedTheBaseRedIsNamedOnce(t *testing.T) {
	t.Parallel()
	g := patientGitHub(t, unreviewed)
	g.forge.Status(g.work.Start("main"), "flaky", "failure")
	_, good := g.merged("a")
	culprit, bad := g.merged("b")
	_, after := g.merged("c")
	g.forge.Status(good, "flaky", "failure")
	g.forge.Status(good, "test", "success")
	g.forge.Status(bad, "test", "pending")
	g.forge.Status(after, "test", "failure")
	g.Peer()
	g.forge.Status(bad, "test", "failure")
	asked := g.waitAsk("base_red", culprit)
	require.Contains(t, asked.Text, "What fails: test.")
	require.Equal(t, asked.ID, servertest.Do(t, g.Owner, api.InboxList, api.InboxListInput{}).Items[0].Ask.ID)

	g.Stop()
	g.Restart()
	revert := api.AskAnswerInput{Ask: asked.ID, Answer: "revert"}
	servertest.Refused(t, api.CodeForbidden, g.Member("helper", api.KindHuman, api.MemberFields{Level: api.LevelWorker}), api.AskAnswer, revert)
	g.answer(asked, "Revert it")
	g.WaitStatus(g.Task(culprit).RevertedBy, api.StatusDone)
	require.Equal(t, []bool{true, false, true}, []bool{g.onMain("a"), g.onMain("b"), g.onMain("c")})
	g.waitWatches(0)
	require.Len(t, g.Events(api.EventAskCreated), 1)
}

func TestE2ETheAskAboutARedBaseGoesWhenItIsGreen(t *testing.T) {
	t.Parallel()
	g := patientGitHub(t, unreviewed)
	overtaken, first := g.merged("a")
	key, second := g.merged("b")
	g.repo.Check(first, double.Check{Suite: "CI", Name: "test", State: "cancelled"})
	g.repo.Check(second, double.Check{Suite: "CI", Name: "test", State: "failure"})
	asked := g.waitAsk("base_red", key)
	require.Contains(t, asked.Text, "just before ("+overtaken+")")
	require.Equal(t, "notice.base_red_among", keyOf(asked.Wording))

	g.repo.Check(g.pushByHand("main", files{"b": "mended"}), double.Check{Suite: "CI", Name: "test", State: "success"})
	require.Equal(t, asked.ID, g.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAskExpired }).Data.Ask.ID)
	g.waitWatches(0)
	require.Len(t, g.Events(api.EventAskCreated), 1)
}

func TestE2EARevertThatLeavesTheBaseRedLeadsToTheNextSuspect(t *testing.T) {
	t.Parallel()
	g := patientGitHub(t, unreviewed)
	overtaken, first := g.merged("a")
	blamed, second := g.merged("b")
	g.repo.Check(first, double.Check{Suite: "CI", Name: "test", State: "cancelled"})
	g.repo.Check(second, double.Check{Suite: "CI", Name: "test", State: "failure"})
	asked := g.waitAsk("base_red", blamed)
	for _, step := range []struct{ reverted, wording string }{{blamed, "notice.base_still_red_next"}, {overtaken, "notice.base_still_red"}} {
		g.answer(asked, "revert")
		undone := g.WaitStatus(g.Task(step.reverted).RevertedBy, api.StatusDone)
		g.repo.Check(undone.MR.MergeCommit, double.Check{Suite: "CI", Name: "test", State: "failure"})
		asked = g.waitAsk("base_red", overtaken)
		require.Equal(t, step.wording, keyOf(asked.Wording))
		require.Contains(t, asked.Text, "still red after the revert of "+step.reverted)
	}
	require.Equal(t, []string{"ok"}, asked.Options)

	g.repo.Check(g.pushByHand("main", files{"c": "mended"}), double.Check{Suite: "CI", Name: "test", State: "success"})
	g.waitWatches(0)
	require.Empty(t, g.OpenAsks())
	require.Len(t, g.Events(api.EventAskCreated), 3)
}

func keyOf(wording api.Wording) string {
	key, _ := wording.Parts()
	return key
}

func TestE2EALateFailureThatWasMendedSinceBlamesNobody(t *testing.T) {
	t.Parallel()
	g := patientGitHub(t, unreviewed)
	_, slow := g.merged("a")
	_, mending := g.merged("b")
	key, last := g.merged("c")
	g.forge.Status(slow, "test", "pending")
	g.forge.Status(mending, "test", "success")
	g.forge.Status(last, "test", "failure")
	asked := g.waitAsk("base_red", key)
	g.forge.Status(slow, "test", "failure")
	g.waitWatches(1)
	require.Equal(t, []api.Ask{asked}, g.OpenAsks())
	g.answer(asked, "ok")
	g.waitWatches(0)
}
