//go:build e2e

package merge_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

var withCI = api.PolicyPatch{CI: api.Set(true), HumanApprovals: api.Set(0)}

func TestE2EStoriesOnGitea(t *testing.T) { tellStories(t, onGitea) }

func TestE2EOnlyGreenCIMerges(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, withCI, pollEvery(time.Second), func(c *server.Config) { c.CIWait = time.Nanosecond })
	key := g.change(files{"a": "a"})
	head := g.Task(key).MR.Head
	require.Equal(t, key, g.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAskCreated }).Task, "CI has never reported")
	require.Contains(t, g.Waits(key), api.WaitCI)
	servertest.Do(t, g.Owner, api.AskAnswer, api.AskAnswerInput{Ask: g.OpenAsks()[0].ID, Answer: "I will look at it"})
	require.Equal(t, key, servertest.Do(t, g.Owner, api.InboxList, api.InboxListInput{}).Items[0].Ask.Task)
	for _, state := range []sdk.StatusState{sdk.StatusPending, "skipped", sdk.StatusWarning} {
		g.repo.Status(head, "build", state)
		require.Equal(t, api.StatusInReview, g.waitFor(key, "build ("+string(state)+")").Status)
	}

	g.Stop()
	g.repo.Status(head, "lint", sdk.StatusFailure)
	g.repo.Status(head, "build", sdk.StatusSuccess)
	for i := range 58 {
		g.repo.Status(head, fmt.Sprint("job-", i), sdk.StatusSuccess)
	}
	g.Restart()
	require.Contains(t, lastReview(g.WaitStatus(key, api.StatusRejected)).Comment, "https://ci.example.com/lint")
	require.False(t, g.onMain("a"))

	run := g.take(key)
	g.repo.Status(g.submit(run, g.work.Commit(files{"a": "mended"})).MR.Head, "lint", sdk.StatusSuccess)
	g.WaitStatus(key, api.StatusDone)
	require.Empty(t, servertest.Do(t, g.Owner, api.AskList, api.AskListInput{State: api.AskOpen}).Items)
}

func TestE2ETwoChangesFailTogetherInCI(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{CI: api.Set(true)})
	first, second := g.change(files{"a": "a"}), g.change(files{"b": "b"})
	alone := g.Task(second).MR.Head
	for _, key := range []string{first, second} {
		g.repo.Status(g.Task(key).MR.Head, "test", sdk.StatusSuccess)
		g.approveInGitea(key, g.repo.Person)
		g.WaitStatus(first, api.StatusDone)
	}
	together := g.waitNewHead(second, alone).MR.Head
	g.work.Fetch()
	require.True(t, g.holds(together, "a") && g.holds(together, "b"))
	g.repo.Status(together, "test", sdk.StatusFailure)
	g.WaitStatus(second, api.StatusRejected)
	g.waitReviewStatus(together, sdk.StatusFailure)
	require.True(t, g.onMain("a"))
	require.False(t, g.onMain("b"))
}

func TestE2EABaseThatMovesInsideGiteasMergeIsReported(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, withCI)
	key := g.change(files{"a": "a"})
	proceed := make(chan struct{})
	g.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request, gitea http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/merge") {
			gitea.ServeHTTP(w, r)
			return
		}
		g.intercept.Store(nil)
		select {
		case <-proceed:
		case <-t.Context().Done():
		}
	})))
	g.repo.Status(g.Task(key).MR.Head, "test", sdk.StatusSuccess)
	g.until("the merge is called", func() bool { return g.intercept.Load() == nil })
	g.pushByHand("main", files{"b": "b"})
	g.mergeByHand(g.pull(key))
	close(proceed)
	g.waitNotice("merged_untested")
	require.Equal(t, api.StatusDone, g.Task(key).Status)
}

func TestE2EAVerdictCountsOnlyFromALinkedAccountOnTheCurrentCommit(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{}, pollEvery(time.Second))
	key := g.change(files{"a": "a"})
	mr := g.Task(key).MR
	g.pull(key)

	g.Stop()
	g.repo.Review(g.repo.Person, 1, sdk.CreatePullReviewOptions{State: sdk.ReviewStateApproved, CommitID: mr.Head})
	g.pushByHand(mr.Branch, files{"extra": "unreviewed"})
	g.Restart()
	g.waitNotice("verdict_stale")

	stranger := g.gitea.Account(t, "stranger")
	g.repo.Admit(stranger, sdk.AccessModeWrite)
	g.approveInGitea(key, stranger)
	require.Contains(t, g.waitNotice("account_unlinked").Data.Text, "gitea:"+stranger.Login)
	require.Empty(t, g.Task(key).Reviews)

	g.Member("reviewer", api.KindHuman, api.MemberFields{})
	g.link("reviewer", stranger)
	reviews := g.WaitStatus(key, api.StatusDone).Reviews
	require.Len(t, reviews, 1)
	require.Equal(t, "reviewer", reviews[0].Member)
	require.Len(t, g.Events(api.EventNotice), 2)
}

func TestE2EBoardVerdictsAndProtectionMeetOnThePullRequest(t *testing.T) {
	t.Parallel()
	g := newGiteaRepo(t, false)
	g.connect(t, api.PolicyPatch{})
	require.Equal(t, g.repo.Bot.Login, servertest.Do(t, g.Owner, api.ForgeGet, api.Empty{}).Account)
	_, _, err := g.repo.Person.CreateBranchProtection(g.repo.Person.Login, g.repo.Name, sdk.CreateBranchProtectionOption{RuleName: "main", RequiredApprovals: 1})
	require.NoError(t, err)
	report := servertest.Do(t, g.Owner, api.RepoProtect, api.RepoProtectInput{Project: "WEB"})
	require.True(t, report.Protected)
	g.WaitEvent(func(e api.Event) bool { return e.Data.Code == "branch_protected" && e.Project == "WEB" })
	require.Empty(t, report.Warnings)

	key := g.change(files{"a": "a"})
	pull := g.repo.Pull(g.pull(key))
	require.Equal(t, key+": Change files", pull.Title)
	for _, part := range []string{g.PublicURL(), "Wrote the files", "The files are there"} {
		require.Contains(t, pull.Body, part)
	}
	g.waitReviewStatus(pull.Head.Sha, sdk.StatusPending)
	g.judge(key, api.Approve)
	require.Contains(t, g.waitStuck(key, "merge_refused").Text, "enough approvals")
	g.waitReviewStatus(pull.Head.Sha, sdk.StatusSuccess)
	comments, _, err := g.repo.Person.ListIssueComments(g.repo.Person.Login, g.repo.Name, pull.Index, sdk.ListIssueCommentOptions{})
	require.NoError(t, err)
	require.Len(t, comments, 1)
	require.Contains(t, comments[0].Body, "Read on the board")

	g.approveInGitea(key, g.repo.Person)
	g.WaitStatus(key, api.StatusDone)
	g.link("owner", g.repo.Bot)
	require.Equal(t, "personal_token", servertest.Do(t, g.Owner, api.ForgeGet, api.Empty{}).Warnings[0].Code)
}

func TestE2EChangesByHandReachTheBoard(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{})
	person := g.repo.Person
	key := g.change(files{"a": "a"})
	number := g.pull(key)
	g.repo.Edit(number, sdk.EditPullRequestOption{State: new(sdk.StateClosed)})
	require.Equal(t, api.MRClosed, g.WaitStatus(key, api.StatusRejected).MR.State)
	g.repo.Edit(number, sdk.EditPullRequestOption{State: new(sdk.StateOpen)})
	require.Equal(t, api.MROpen, g.WaitStatus(key, api.StatusInReview).MR.State)
	servertest.Do(t, g.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: api.StatusCancelled})
	g.until("cancelling closes the pull request", func() bool { return g.repo.Pull(number).State == sdk.StateClosed })

	key = g.Todo("WEB", "By hand", api.TaskFields{}).Key
	g.work.Start("main")
	head, branch := g.work.Commit(files{"b": "b"}), "fix/"+strings.ToLower(key)+"-typo"
	g.work.Push(branch)
	pull, _, err := person.CreatePullRequest(person.Login, g.repo.Name, sdk.CreatePullRequestOption{Head: branch, Base: "main", Title: "Typo", Body: "My words"})
	require.NoError(t, err)
	task := g.WaitStatus(key, api.StatusInReview)
	require.Equal(t, []string{head, pull.HTMLURL}, []string{task.MR.Head, task.MR.URL})
	g.mergeByHand(pull.Index)
	require.Equal(t, api.MRMerged, g.WaitStatus(key, api.StatusDone).MR.State)
	require.Equal(t, "My words", g.repo.Pull(pull.Index).Body)
	g.until("the merged branch goes", func() bool { return g.work.Branches()[branch] == "" })
}

func TestE2EPollingStandsInForWebhooksAndOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	g := newGiteaRepo(t, true)
	g.repo.Admit(g.repo.Bot, sdk.AccessModeWrite)
	g.connect(t, api.PolicyPatch{}, pollEvery(time.Second))
	report := servertest.Do(t, g.Owner, api.RepoCheck, api.ProjectInput{Project: "WEB"})
	require.Equal(t, "no_webhook", report.Warnings[len(report.Warnings)-1].Code)
	key := g.change(files{"a": "a"})
	g.pull(key)

	g.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Error(w, "down for maintenance; you sent "+r.Header.Get("Authorization"), http.StatusServiceUnavailable)
	})))
	require.Contains(t, g.waitNotice("repository_fault").Data.Text, "down for maintenance")
	g.approveInGitea(key, g.repo.Person)
	g.intercept.Store(nil)
	g.WaitStatus(key, api.StatusDone)
	g.requireTokenHidden()
}

func TestE2EAFeatureIsBuiltAndUndoneInGitea(t *testing.T) { t.Parallel(); featureStory(t, onGitea) }

func TestE2EAnAcceptedPartOpensNoWayToAProtectedBase(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{})
	feature := g.Todo("WEB", "Search", asFeature).Key
	first := g.part(feature)
	g.part(feature)
	g.waitReviewStatus(g.build(first, files{"one": "1"}).MR.Head, sdk.StatusPending)
}
