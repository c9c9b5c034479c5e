//go:build e2e

package merge_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/servertest"
)

// tellHostedStories runs what must hold on every forge that has pull requests.
func tellHostedStories(t *testing.T, in hosting) {
	t.Parallel()
	for name, story := range map[string]func(*testing.T, hosting){
		"a verdict needs a linked account and the current commit": verdictNeedsALinkAndTheCurrentCommit,
		"verdicts and protection meet on the pull request":        verdictsAndProtectionMeet,
		"a review, a merge and a revert on a protected base":      reviewMergeAndRevertOnAProtectedBase,
		"changes by hand reach the board":                         changesByHandReachTheBoard,
		"polling stands in for webhooks and outlasts an outage":   pollingStandsIn,
		"forged, repeated and reordered webhooks do no harm":      webhooksChangeNothingWrongly,
		"a task's words give the forge no orders":                 wordsGiveNoOrders,
		"a job that appears late is not missed":                   lateJobIsNotMissed,
		"a feature is built and undone":                           featureIsBuiltAndUndone,
		"an accepted part opens no way to a protected base":       acceptedPartOpensNoWay,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(t, in)
		})
	}
}

func verdictNeedsALinkAndTheCurrentCommit(t *testing.T, in hosting) {
	g := in.team(t, api.PolicyPatch{}, pollEvery(time.Second))
	key := g.change(files{"a": "a"})
	mr := g.Task(key).MR
	g.pull(key)

	g.Stop()
	g.forge.Review(g.forge.Person, 1, forge.Verdict{Verdict: api.Approve, Commit: mr.Head})
	g.pushByHand(mr.Branch, files{"extra": "unreviewed"})
	g.Restart()
	g.waitNotice("verdict_stale")

	stranger := g.forge.Account("stranger")
	g.forge.Admit(stranger, forgetest.Write)
	g.approveAs(stranger, key)
	require.Contains(t, g.waitNotice("account_unlinked").Data.Text, g.forge.Kind+":"+stranger.Login)
	require.Empty(t, g.Task(key).Reviews)

	g.Member("reviewer", api.KindHuman, api.MemberFields{})
	g.link("reviewer", stranger)
	reviews := g.WaitStatus(key, api.StatusDone).Reviews
	require.Len(t, reviews, 1)
	require.Equal(t, "reviewer", reviews[0].Member)
	require.Len(t, g.Events(api.EventNotice), 2)
}

func verdictsAndProtectionMeet(t *testing.T, in hosting) {
	g := in(t, false)
	g.connect(t, api.PolicyPatch{})
	require.Equal(t, g.forge.Bot.Login, servertest.Do(t, g.Owner, api.ForgeList, api.Empty{}).Items[0].Account)
	g.forge.Require(1)
	report := servertest.Do(t, g.Owner, api.RepoProtect, api.RepoProtectInput{Project: "WEB"})
	require.True(t, report.Protected)
	g.WaitEvent(func(e api.Event) bool { return e.Data.Code == "branch_protected" && e.Project == "WEB" })
	require.Empty(t, slices.DeleteFunc(report.Warnings, func(f api.Finding) bool { return f.Code == "forge_review" }))

	key := g.change(files{"a": "a"})
	pull := g.forge.Pull(g.pull(key))
	require.Equal(t, key+": Change files", pull.Title)
	for _, part := range []string{g.PublicURL(), "Wrote the files", "The files are there"} {
		require.Contains(t, pull.Body, part)
	}
	g.waitReviewStatus(pull.Head, forge.Pending)
	g.judge(key, api.Approve)
	require.Regexp(t, "refuses: .*(enough approvals|approving review)", g.waitStuck(key, "merge_refused").Text)
	g.waitReviewStatus(pull.Head, forge.Success)
	comments := g.forge.Comments(pull.Number)
	require.Len(t, comments, 1)
	require.Contains(t, comments[0], "Read on the board")

	g.approveAs(g.forge.Person, key)
	g.WaitStatus(key, api.StatusDone)
	g.link("owner", g.forge.Bot)
	require.Equal(t, "personal_token", servertest.Do(t, g.Owner, api.ForgeList, api.Empty{}).Items[0].Warnings[0].Code)
}

func changesByHandReachTheBoard(t *testing.T, in hosting) {
	g := in.team(t, api.PolicyPatch{})
	key := g.change(files{"a": "a"})
	number := g.pull(key)
	g.forge.SetOpen(number, false)
	require.Equal(t, api.MRClosed, g.WaitStatus(key, api.StatusRejected).MR.State)
	g.forge.SetOpen(number, true)
	require.Equal(t, api.MROpen, g.WaitStatus(key, api.StatusInReview).MR.State)
	servertest.Do(t, g.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: api.StatusCancelled})
	g.until("cancelling closes the pull request", func() bool { return g.forge.Pull(number).State == api.MRClosed })

	key = g.Todo("WEB", "By hand", api.TaskFields{}).Key
	g.work.Start("main")
	head, branch := g.work.Commit(files{"b": "b"}), "fix/"+strings.ToLower(key)+"-typo"
	g.work.Push(branch)
	pull := g.forge.Pull(g.forge.OpenPull(branch, "Typo", "My words"))
	task := g.WaitStatus(key, api.StatusInReview)
	require.Equal(t, []string{head, pull.URL}, []string{task.MR.Head, task.MR.URL})
	g.mergeByHand(pull.Number)
	require.Equal(t, api.MRMerged, g.WaitStatus(key, api.StatusDone).MR.State)
	require.Equal(t, "My words", g.forge.Pull(pull.Number).Body)
	g.until("the merged branch goes", func() bool { return g.work.Branches()[branch] == "" })
}

func pollingStandsIn(t *testing.T, in hosting) {
	g := in(t, true)
	g.forge.Admit(g.forge.Bot, forgetest.Write)
	g.connect(t, api.PolicyPatch{}, pollEvery(time.Second))
	report := servertest.Do(t, g.Owner, api.RepoCheck, api.ProjectInput{Project: "WEB"})
	require.Equal(t, "no_webhook", report.Warnings[len(report.Warnings)-1].Code)
	key := g.change(files{"a": "a"})
	g.pull(key)

	g.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Error(w, "down for maintenance; you sent "+r.Header.Get("Authorization"), http.StatusServiceUnavailable)
	})))
	require.Contains(t, g.waitNotice("repository_fault").Data.Text, "down for maintenance")
	g.approveAs(g.forge.Person, key)
	g.intercept.Store(nil)
	g.WaitStatus(key, api.StatusDone)
	g.requireTokenHidden()
}

// settleSlowly leaves so long for late jobs that only the test's clock ends the wait.
func settleSlowly(c *server.Config) { c.CISettle = slowSettle }

const slowSettle = 10 * time.Minute

func lateJobIsNotMissed(t *testing.T, in hosting) {
	g := in.team(t, withCI, pollEvery(time.Second), settleSlowly)
	key := g.change(files{"a": "a"})
	head := g.forge.Pull(g.pull(key)).Head
	g.clock.Advance(slowSettle) // the forge is slow to start anything
	g.forge.Status(head, "early", "success")
	g.waitFor(key, "jobs that may still start")
	g.forge.Status(head, "late", "pending")
	g.waitFor(key, "late (pending)")
	g.forge.Status(head, "late", "success")
	g.waitFor(key, "jobs that may still start")

	g.Stop()
	g.clock.Advance(slowSettle)
	g.Restart()
	g.WaitStatus(key, api.StatusDone)
}

func featureIsBuiltAndUndone(t *testing.T, in hosting) {
	featureStory(t, func(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *team {
		return in.team(t, policy, options...).team
	})
}

func reviewMergeAndRevertOnAProtectedBase(t *testing.T, in hosting) {
	g := in.team(t, api.PolicyPatch{})
	require.True(t, servertest.Do(t, g.Owner, api.RepoProtect, api.RepoProtectInput{Project: "WEB"}).Protected)
	before := g.tree("main")
	key := g.change(files{"a": "one\ntwo\n"})
	lines := []api.LineComment{{Path: "a", Line: 2, Text: "Почему two?"}}
	g.forge.Review(g.forge.Person, g.pull(key), forge.Verdict{Verdict: api.Reject, Comment: "Not yet", Lines: lines})
	rejection := lastReview(g.WaitStatus(key, api.StatusRejected))
	require.Equal(t, []any{"owner", "Not yet", lines}, []any{rejection.Member, rejection.Comment, rejection.Lines})

	run := g.take(key)
	g.submit(run, g.work.Commit(files{"a": "one\n"}))
	_, err := g.work.Try("push", g.work.URL, "HEAD:main")
	require.Error(t, err, "not even the repository's owner pushes past the review")
	g.approveAs(g.forge.Person, key)
	require.Equal(t, g.WaitStatus(key, api.StatusDone).MR.MergeCommit, g.work.Start("main"))

	undoing := servertest.Do(t, g.Owner, api.TaskRevert, api.TaskRevertInput{Task: key, Reason: "Too slow"})
	g.WaitStatus(undoing.Key, api.StatusDone)
	require.Equal(t, before, g.tree("main"))
}

func acceptedPartOpensNoWay(t *testing.T, in hosting) {
	g := in.team(t, api.PolicyPatch{})
	servertest.Do(t, g.Owner, api.RepoProtect, api.RepoProtectInput{Project: "WEB"})
	feature := g.Todo("WEB", "Search", asFeature).Key
	first, second := g.part(feature), g.part(feature)
	part := g.build(first, files{"one": "1"}).MR.Head
	g.waitReviewStatus(part, forge.Pending)
	_, err := g.work.Try("push", g.work.URL, part+":refs/heads/main")
	require.Error(t, err)

	g.build(second, files{"two": "2"})
	g.WaitStatus(feature, api.StatusInReview)
	g.approveAs(g.forge.Person, feature)
	g.WaitStatus(feature, api.StatusDone)
	require.True(t, g.onMain("one") && g.onMain("two"))
}

func wordsGiveNoOrders(t *testing.T, in hosting) {
	const said, shown = "Fixes #1 for @octocat [skip ci]", "Fi\u200bxes #1 for @\u200boctocat [\u200bskip ci]"
	const code = "Run `npm i @scope/a`, or:\n```\nnpm i @scope/b\n```"
	g := in.team(t, api.PolicyPatch{})
	issue := g.forge.OpenIssue(g.forge.Person, "Unrelated", "")
	key := g.Todo("WEB", said, api.TaskFields{Acceptance: api.Set(said + "\n" + code)}).Key
	g.submit(g.take(key), g.work.Commit(files{"a": "a"}))
	pull := g.forge.Pull(g.pull(key))
	require.Equal(t, key+": "+shown, pull.Title)
	for _, part := range []string{shown, "npm i @scope/a", "npm i @scope/b"} {
		require.Contains(t, pull.Body, part)
	}
	servertest.Do(t, g.Owner, api.TaskReview, api.TaskReviewInput{Task: key, Revision: g.Task(key).Revision, Verdict: api.Approve, Comment: said})
	g.WaitStatus(key, api.StatusDone)
	require.Contains(t, g.forge.Comments(pull.Number)[0], shown)
	require.True(t, g.forge.IssueIsOpen(issue))
}
