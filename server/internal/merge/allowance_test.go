//go:build e2e

package merge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

// busyRepository is the number of open pull requests that must fit GitHub's limits.
const busyRepository = 50

func TestE2EOpenPullRequestsFitTheirShareOfGitHubsLimits(t *testing.T) {
	t.Parallel()
	fitGitHubsLimits(t, 6)
}

// fitGitHubsLimits holds fewer than busyRepository pull requests to their share of the limits.
func fitGitHubsLimits(t *testing.T, pulls int) {
	const pollsInAMinute = int(time.Minute / server.DefaultForgePoll)
	g := newGitHubRepo(t, true)
	g.repo.Configure(func(s *double.Settings) { s.DropDeliveries = true })
	g.connect(t, api.PolicyPatch{CI: api.Set(true)})
	base := g.work.Start("main")
	var heads, refs []string
	var runs []*api.Run
	for i := range pulls {
		run := g.Take(g.coder, g.Todo("WEB", "Change files", api.TaskFields{}).Key)
		g.work.Git("checkout", "--detach", base)
		heads, runs = append(heads, g.work.Commit(files{fmt.Sprint(i): "new\n"})), append(runs, &run)
		refs = append(refs, heads[i]+":refs/heads/"+run.Git.Branch)
	}
	g.work.Git(append([]string{"push", g.work.URL}, refs...)...)
	for i, run := range runs {
		g.repo.Status(heads[i], "licence", "success")
		g.repo.Check(heads[i], double.Check{Name: "test", State: "success"})
		servertest.Do(t, g.coder, api.TaskSubmit, submission(run, run.Git.Branch, heads[i]))
	}
	g.until("all have their status", func() bool {
		return !slices.ContainsFunc(heads, func(head string) bool { return g.forge.ReviewStatus(head) == "" })
	})
	g.Stop()

	// Each poll begins with a fetch. They follow each other at once, while GitHub's clock moves on by the default interval.
	marks, start := make(chan int, pollsInAMinute+2), time.Now().Add(time.Hour)
	var polls atomic.Int64
	g.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request, github http.Handler) {
		if strings.HasSuffix(r.URL.RawQuery, "git-upload-pack") {
			g.forge.SetDate(start.Add(time.Duration(polls.Add(1)) * server.DefaultForgePoll))
			if int(polls.Load()) <= cap(marks) {
				marks <- len(g.repo.Bot.Requests())
			}
		}
		github.ServeHTTP(w, r)
	})))
	host, err := g.forge.Connect(g.forge.HostURL, g.forge.Bot.Token, g.Config.DataDir)
	require.NoError(t, err)
	g.Config.Forges[api.ForgeGitHub], g.Config.ForgePoll = host, 50*time.Millisecond
	g.Restart()
	g.until("a minute has passed", func() bool { return len(marks) == cap(marks) })
	g.Stop()

	count := func(from, to int) (all, charged int) {
		for _, request := range g.repo.Bot.Requests()[from:to] {
			if all++; request.Charged {
				charged++
			}
		}
		return all, charged
	}
	restarted, warm, end := <-marks, <-marks, 0
	for range pollsInAMinute {
		end = <-marks
	}
	_, opening := count(0, restarted)
	_, restart := count(restarted, warm)
	points, minute := count(warm, end)
	t.Logf("charged: %d to open them, %d after a restart, %d in a quiet minute of %d requests", opening, restart, minute, points)
	require.Greater(t, points, pulls*pollsInAMinute, "every poll reads each one's CI")
	require.Less(t, points, 900*pulls/busyRepository)
	require.Less(t, opening+restart+60*minute, double.HourlyLimit/4*pulls/busyRepository)
}
