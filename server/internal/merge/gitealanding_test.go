//go:build e2e

package merge_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

func TestE2EAnApprovalInGiteaDoesNotOutliveARewrittenBase(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{})
	g.pushByHand("main", files{"leaked.env": "made-up"})
	key := g.change(files{"page": "x"})
	number, head := g.pull(key), g.Task(key).MR.Head
	g.Stop()
	g.repo.Review(g.repo.Person, number, sdk.CreatePullReviewOptions{State: sdk.ReviewStateApproved, CommitID: head})
	g.dropFromMain()
	g.Restart()
	g.waitNotice("verdict_stale")
	require.Empty(t, g.Task(key).Reviews)

	g.until("Gitea shows what would land", func() bool {
		diff, _, err := g.repo.Person.GetPullRequestDiff(g.repo.Person.Login, g.repo.Name, number, sdk.PullRequestDiffOptions{})
		return err == nil && strings.Contains(string(diff), "leaked.env")
	})
	g.approveInGitea(key, g.repo.Person)
	g.WaitStatus(key, api.StatusDone)
}

func TestE2EGiteaShowsWhatLandsAfterMergesInBothDirections(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{})
	run := g.take(g.Todo("WEB", "Change files", api.TaskFields{}).Key)
	ours := g.work.Commit(files{"ours": "one"})
	theirs := g.pushByHand("main", files{"theirs": "two"})
	g.work.Git("merge", "--no-edit", ours)
	g.work.Push("main")
	g.work.Git("checkout", ours)
	g.work.Git("merge", "--no-edit", theirs)
	// From either merge base, only one of the two deletions shows.
	g.work.Git("rm", "ours", "theirs")
	g.submit(run, g.work.Commit(nil))

	diff, _, err := g.repo.Person.GetPullRequestDiff(g.repo.Person.Login, g.repo.Name, g.pull(run.Task), sdk.PullRequestDiffOptions{})
	require.NoError(t, err)
	require.Contains(t, string(diff), "\n-one\n")
	require.Contains(t, string(diff), "\n-two\n")
	g.approveInGitea(run.Task, g.repo.Person)
	g.WaitStatus(run.Task, api.StatusDone)
}

func TestE2EABaseThatIsRewrittenInsideGiteasMergeCallsAPerson(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{})
	g.pushByHand("main", files{"leaked.env": "made-up"})
	key := g.change(files{"page": "x"})
	number := g.pull(key)
	var called atomic.Bool
	proceed := make(chan struct{})
	g.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request, gitea http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/merge") {
			gitea.ServeHTTP(w, r)
			return
		}
		called.Store(true)
		select {
		case <-proceed:
		case <-t.Context().Done():
		}
	})))
	g.judge(key, api.Approve)
	g.until("the merge is called", called.Load)
	g.dropFromMain()
	g.mergeByHand(number)
	close(proceed)
	g.waitNotice("merged_unshown")
	warning := g.OpenAsks()[0]
	require.Contains(t, warning.Text, key)
	servertest.Do(t, g.Owner, api.AskAnswer, api.AskAnswerInput{Ask: warning.ID, Answer: "ok"})
	require.Empty(t, g.OpenAsks())
}

func TestE2EAPullRequestFollowsItsBase(t *testing.T) {
	t.Parallel()
	for name, rename := range map[string]func(*giteaTeam){
		"renamed in Gitea": func(g *giteaTeam) {
			_, _, err := g.repo.Person.RenameRepoBranch(g.repo.Person.Login, g.repo.Name, "main", sdk.RenameRepoBranchOption{Name: "trunk"})
			require.NoError(g.t, err)
		},
		"copied": func(g *giteaTeam) { g.work.Push("trunk") },
		"copied and deleted": func(g *giteaTeam) {
			g.work.Push("trunk")
			g.until("trunk is the default", func() bool {
				repo, _, err := g.repo.Person.EditRepo(g.repo.Person.Login, g.repo.Name, sdk.EditRepoOption{DefaultBranch: new("trunk")})
				return err == nil && repo.DefaultBranch == "trunk"
			})
			_, _, err := g.repo.Person.DeleteRepoBranch(g.repo.Person.Login, g.repo.Name, "main")
			require.NoError(g.t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGiteaTeam(t, api.PolicyPatch{}, pollEvery(time.Second))
			key := g.change(files{"a": "a"})
			g.pull(key)
			g.work.Start("main")
			rename(g)
			servertest.Do(t, g.Owner, api.ProjectUpdate, api.ProjectUpdateInput{
				Project: "WEB", ProjectFields: api.ProjectFields{Repo: api.Set(api.RepoPatch{BaseBranch: "trunk"})}})
			g.judge(key, api.Approve)
			g.WaitStatus(key, api.StatusDone)
			pull := g.repo.Pull(g.pull(key))
			require.True(t, pull.HasMerged)
			require.Equal(t, "trunk", pull.Base.Name)
		})
	}
}
