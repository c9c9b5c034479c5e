//go:build e2e

package merge_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server/servertest"
)

// githubTeam is a hostedTeam on the GitHub double.
type githubTeam struct {
	*hostedTeam
	repo *double.Repo
}

func newGitHubRepo(t *testing.T, initialised bool) *githubTeam {
	site := double.Start(t)
	repo := site.Repo(initialised)
	return &githubTeam{newHostedTeam(forgetest.OnGitHub(t, site, repo)), repo}
}

func inGitHub(t *testing.T, initialised bool) *hostedTeam {
	return newGitHubRepo(t, initialised).hostedTeam
}

func TestE2EHostedStoriesOnGitHub(t *testing.T) { tellHostedStories(t, inGitHub) }

func TestE2EAnEarlyGreenStatusDoesNotMergeOnGitHub(t *testing.T) {
	t.Parallel()
	g := newGitHubRepo(t, true)
	g.repo.Ruleset("main", double.Protection{Checks: []string{"test", "teamboard/review"}, PullRequest: true})
	g.connect(t, withCI)
	key := g.change(files{"a": "a"})
	head := g.forge.Pull(g.pull(key)).Head
	g.repo.Status(head, "licence", "success")
	g.waitFor(key, "test (pending)")

	g.forge.SetDate(time.Now().Add(time.Hour))
	g.repo.Check(head, double.Check{Suite: "Windows", Name: "test", State: "failure", Log: "the disk is full\n"})
	g.repo.Check(head, double.Check{Suite: "Linux", Name: "test", State: "success"})
	require.Contains(t, lastReview(g.WaitStatus(key, api.StatusRejected)).Comment, "Windows / test")

	run := g.take(key)
	head = g.submit(run, g.work.Commit(files{"a": "mended"})).MR.Head
	g.repo.Check(head, double.Check{Suite: "Windows", Name: "test", State: "success"})
	g.WaitStatus(key, api.StatusDone)
}

func TestE2EATaskWaitsOutGitHubsRateLimit(t *testing.T) {
	t.Parallel()
	g := newGitHubRepo(t, true)
	g.connect(t, api.PolicyPatch{}, pollEvery(250*time.Millisecond))
	key := g.change(files{"a": "a"})
	g.pull(key)
	// Each pause lasts several polls, after which any other fault would call a person.
	g.repo.Bot.Throttle(double.Throttle{Requests: 1 << 20, RetryAfter: 1})
	g.judge(key, api.Approve)
	g.waitFor(key, "rate limit")
	g.until("three pauses have passed", func() bool {
		return len(slices.DeleteFunc(g.repo.Bot.Requests(), func(r double.Request) bool { return r.Status != 403 })) > 3
	})
	require.Empty(t, g.OpenAsks())
	require.Empty(t, servertest.Do(t, g.Owner, api.InboxList, api.InboxListInput{}).Items)

	g.repo.Bot.Throttle(double.Throttle{})
	require.Len(t, g.WaitStatus(key, api.StatusDone).Reviews, 1)
	require.Empty(t, g.Events(api.EventNotice))
}
