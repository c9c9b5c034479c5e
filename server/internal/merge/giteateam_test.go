//go:build e2e

package merge_test

import (
	"slices"
	"sync"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/gitea/giteatest"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server"
)

var sharedGitea = sync.OnceValues(func() (*giteatest.Server, error) {
	started, err := giteatest.Start()
	if err == nil {
		afterAll = append(afterAll, started.Stop)
	}
	return started, err
})

// giteaTeam is a hostedTeam for tests that need what only Gitea has.
type giteaTeam struct {
	*hostedTeam
	gitea *giteatest.Server
	repo  *giteatest.Repo
}

func onGitea(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *team {
	return newGiteaTeam(t, policy, options...).team
}

func inGitea(t *testing.T, initialised bool) *hostedTeam {
	return newGiteaRepo(t, initialised).hostedTeam
}

func newGiteaTeam(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *giteaTeam {
	g := newGiteaRepo(t, true)
	g.connect(t, policy, options...)
	return g
}

func newGiteaRepo(t *testing.T, initialised bool) *giteaTeam {
	shared, err := sharedGitea()
	require.NoError(t, err)
	repo := shared.Repo(t, initialised)
	return &giteaTeam{newHostedTeam(forgetest.OnGitea(t, shared, repo)), shared, repo}
}

func (g *giteaTeam) statuses(commit string) []*sdk.Status {
	statuses, _, err := g.repo.Person.ListStatuses(g.repo.Person.Login, g.repo.Name, commit, sdk.ListStatusesOption{})
	require.NoError(g.t, err)
	return statuses
}

func (g *giteaTeam) hasStatus(commit string) bool { return len(g.statuses(commit)) > 0 }

func (g *giteaTeam) isCancelled(commit string) bool {
	return slices.ContainsFunc(g.statuses(commit), func(s *sdk.Status) bool { return s.Description == "Has been cancelled" })
}

func (g *giteaTeam) approveInGitea(key string, account *giteatest.Account) {
	g.t.Helper()
	g.approveAs(forgetest.Account{Login: account.Login, Token: account.Token}, key)
}
