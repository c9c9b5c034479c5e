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
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/servertest"
)

var withCI = api.PolicyPatch{CI: api.Set(true), HumanApprovals: api.Set(0)}

func TestE2EStoriesOnGitea(t *testing.T) { tellStories(t, onGitea) }

func TestE2EHostedStoriesOnGitea(t *testing.T) { tellHostedStories(t, inGitea) }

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
	g.waitReviewStatus(together, forge.Failure)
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
