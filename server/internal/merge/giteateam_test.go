//go:build e2e

package merge_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/bridges/gitea"
	"uix.su/teamboard/bridges/gitea/giteatest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/servertest"
)

var sharedGitea = sync.OnceValues(func() (*giteatest.Server, error) {
	started, err := giteatest.Start()
	if err == nil {
		afterAll = append(afterAll, started.Stop)
	}
	return started, err
})

// giteaTeam is a team on a private repository, whose Person is linked to the owner.
type giteaTeam struct {
	*team
	gitea *giteatest.Server
	repo  *giteatest.Repo
	// front is the tracker's way to Gitea, on which intercept may hold or fail a request.
	front     *httptest.Server
	intercept atomic.Pointer[interceptor]
}

type interceptor func(w http.ResponseWriter, r *http.Request, gitea http.Handler)

func onGitea(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *team {
	return newGiteaTeam(t, policy, options...).team
}

func newGiteaTeam(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *giteaTeam {
	g := newGiteaRepo(t, true)
	g.connect(t, policy, options...)
	return g
}

func newGiteaRepo(t *testing.T, initialised bool) *giteaTeam {
	shared, err := sharedGitea()
	require.NoError(t, err)
	g := &giteaTeam{gitea: shared, repo: shared.Repo(t, initialised)}
	target, _ := url.Parse(shared.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	g.front = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := g.intercept.Load(); intercept != nil {
			(*intercept)(w, r, proxy)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(g.front.Close)
	return g
}

// connect starts the tracker. When the test ends, the bot's token must be in no log, event or file.
func (g *giteaTeam) connect(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) {
	var log bytes.Buffer
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(log.String())
		}
		require.NotContains(t, log.String(), g.repo.Bot.Token)
	})
	work := g.repo.Work()
	work.URL = g.front.URL + "/" + g.repo.Person.Login + "/web.git"
	g.team = newTeam(t, work, policy, append(options, func(c *server.Config) {
		host, err := gitea.New(gitea.Config{URL: g.front.URL, Token: g.repo.Bot.Token, Dir: c.DataDir})
		require.NoError(t, err)
		c.Forges[api.ForgeGitea] = host
		c.Log = slog.New(slog.NewTextHandler(&log, nil))
	})...)
	work.URL = g.repo.URL
	g.link("owner", g.repo.Person)
}

func (g *giteaTeam) requireTokenHidden() {
	events, err := json.Marshal(g.Events())
	require.NoError(g.t, err)
	require.NotContains(g.t, string(events), g.repo.Bot.Token)
	g.Stop()
	gittest.RequireAbsent(g.t, g.Config.DataDir, g.repo.Bot.Token)
}

func (g *giteaTeam) link(member string, account *giteatest.Account) {
	servertest.Do(g.t, g.Owner, api.MemberLink, api.MemberLinkInput{Member: member, Identity: "gitea:" + account.Login})
}

// pull returns the number of a task's pull request, once Gitea has it at the task's head.
func (g *giteaTeam) pull(key string) int64 {
	g.t.Helper()
	mr := g.WaitTask(key, func(task api.TaskDetail) bool { return task.MR != nil && task.MR.URL != "" }).MR
	number, err := strconv.ParseInt(path.Base(mr.URL), 10, 64)
	require.NoError(g.t, err)
	g.until("the pull request has the head", func() bool { return g.repo.Pull(number).Head.Sha == mr.Head })
	return number
}

func (g *giteaTeam) approveInGitea(key string, account *giteatest.Account) {
	g.t.Helper()
	g.repo.Review(account, g.pull(key), sdk.CreatePullReviewOptions{State: sdk.ReviewStateApproved, CommitID: g.Task(key).MR.Head})
}

func (g *giteaTeam) waitReviewStatus(commit string, want sdk.StatusState) {
	g.t.Helper()
	g.until("the review status is "+string(want), func() bool {
		combined, _, err := g.repo.Person.GetCombinedStatus(g.repo.Person.Login, g.repo.Name, commit)
		require.NoError(g.t, err)
		for _, status := range combined.Statuses {
			if status.Context == forge.StatusContext {
				return status.State == want
			}
		}
		return false
	})
}

func (g *giteaTeam) mergeByHand(number int64) {
	g.t.Helper()
	g.until("the person merges", func() bool {
		merged, _, err := g.repo.Person.MergePullRequest(g.repo.Person.Login, g.repo.Name, number, sdk.MergePullRequestOption{Style: sdk.MergeStyleSquash})
		return merged && err == nil
	})
}
