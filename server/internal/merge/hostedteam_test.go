//go:build e2e

package merge_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"path"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/servertest"
)

// hostedTeam is a team on a private repository of any hosted forge, whose Person is linked to the owner.
type hostedTeam struct {
	*team
	forge *forgetest.Repo
	// intercept may hold or fail the tracker's requests.
	intercept *atomic.Pointer[interceptor]
}

type interceptor = forgetest.Interceptor

// hosting makes a repository on one forge. Its team has yet to connect.
type hosting func(t *testing.T, initialised bool) *hostedTeam

func newHostedTeam(repo *forgetest.Repo) *hostedTeam {
	return &hostedTeam{forge: repo, intercept: &repo.Intercept}
}

func (in hosting) team(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *hostedTeam {
	g := in(t, true)
	g.connect(t, policy, options...)
	return g
}

// connect starts the tracker. When the test ends, the bot's token must be in no log.
func (g *hostedTeam) connect(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) {
	var log bytes.Buffer
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(log.String())
		}
		require.NotContains(t, log.String(), g.forge.Bot.Token)
	})
	work := g.forge.Work()
	direct := work.URL
	work.URL = g.forge.URL
	g.team = newTeam(t, work, policy, append(options, func(c *server.Config) {
		host, err := g.forge.Connect(g.forge.HostURL, g.forge.Bot.Token, c.DataDir)
		require.NoError(t, err)
		c.Forges[g.forge.Kind] = host
		c.Log = slog.New(slog.NewTextHandler(&log, nil))
	})...)
	work.URL = direct
	g.link("owner", g.forge.Person)
}

func (g *hostedTeam) requireTokenHidden() {
	events, err := json.Marshal(g.Events())
	require.NoError(g.t, err)
	require.NotContains(g.t, string(events), g.forge.Bot.Token)
	g.Stop()
	gittest.RequireAbsent(g.t, g.Config.DataDir, g.forge.Bot.Token)
}

func (g *hostedTeam) link(member string, account forgetest.Account) {
	servertest.Do(g.t, g.Owner, api.MemberLink, api.MemberLinkInput{Member: member, Identity: g.forge.Kind + ":" + account.Login})
}

// pull returns the number of a task's pull request, once the forge has it at the task's head.
func (g *hostedTeam) pull(key string) int64 {
	g.t.Helper()
	mr := g.WaitTask(key, func(task api.TaskDetail) bool { return task.MR != nil && task.MR.URL != "" }).MR
	number, err := strconv.ParseInt(path.Base(mr.URL), 10, 64)
	require.NoError(g.t, err)
	g.until("the pull request has the head", func() bool { return g.forge.Pull(number).Head == mr.Head })
	return number
}

func (g *hostedTeam) approveAs(account forgetest.Account, key string) {
	g.t.Helper()
	g.forge.Review(account, g.pull(key), forge.Verdict{Verdict: api.Approve, Commit: g.Task(key).MR.Head})
}

func (g *hostedTeam) waitReviewStatus(commit string, want forge.State) {
	g.t.Helper()
	g.until("the review status is "+string(want), func() bool { return g.forge.ReviewStatus(commit) == want })
}

func (g *hostedTeam) mergeByHand(number int64) {
	g.t.Helper()
	g.until("the person merges", func() bool { return g.forge.TrySquash(number) })
}
