//go:build e2e

package merge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/servertest"
)

func TestE2EEveryAddressOfAGiteaRepositoryLeadsToGitea(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{})
	point := func(repo api.RepoPatch) string {
		in := api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Repo: api.Set(repo)}}
		return servertest.Do(t, g.Owner, api.ProjectUpdate, in).Repo.Forge
	}
	bare, _ := gittest.Seeded(t)
	path := g.repo.Person.Login + "/" + g.repo.Name
	for _, url := range []string{"git@127.0.0.1:" + path + ".git", "ssh://git@127.0.0.1:2222/" + path, g.repo.URL} {
		require.Equal(t, api.ForgeGit, point(api.RepoPatch{URL: bare.Path, Forge: api.ForgeGit}))
		require.Equal(t, api.ForgeGitea, point(api.RepoPatch{URL: url}), url)
	}

	// The first release took an SSH address for plain git.
	g.Exec("update projects set forge = 'git'")
	report := servertest.Do(t, g.Owner, api.RepoCheck, api.ProjectInput{Project: "WEB"})
	require.Equal(t, "used_as_plain", report.Warnings[len(report.Warnings)-1].Code)

	listed := servertest.Do(t, g.Owner, api.ForgeList, api.Empty{}).Items
	require.Equal(t, []api.ForgeConnection{servertest.Do(t, g.Owner, api.ForgeGet, api.Empty{})}, listed)
}
