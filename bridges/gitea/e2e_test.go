//go:build e2e

package gitea_test

import (
	"log"
	"strings"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/gitea/giteatest"
	"uix.su/teamboard/bridges/internal/conformance"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server/forge"
)

const patience = 2 * time.Minute

var server *giteatest.Server

func TestMain(m *testing.M) {
	var err error
	if server, err = giteatest.Start(); err != nil {
		log.Fatal(err)
	}
	defer server.Stop()
	m.Run()
}

func open(t *testing.T, repo *giteatest.Repo, token string) forge.Hosted {
	opened, err := connect(t, server.URL, token).Open(repo.URL)
	require.NoError(t, err)
	return opened.(forge.Hosted)
}

func TestE2EConformance(t *testing.T) {
	t.Parallel()
	conformance.Hosted(t, conformance.Subject{PageSize: 50, Repo: func(t *testing.T) *forgetest.Repo {
		return forgetest.OnGitea(t, server, server.Repo(t, true))
	}})
}

func TestE2EWhatOnlyGiteaHas(t *testing.T) {
	t.Parallel()
	ctx, repo := t.Context(), server.Repo(t, true)
	narrow := server.Account(t, "narrow", "write:repository", "read:user")
	repo.Admit(narrow, sdk.AccessModeWrite)
	require.Equal(t, []string{"scope"}, conformance.Codes(open(t, repo, narrow.Token).Check(ctx, "").Missing))

	hosted, work := open(t, repo, repo.Bot.Token), repo.Work()
	work.Start("main")
	head := work.Commit(map[string]string{"a": "a\n"})
	work.Push("feature")
	repo.Status(head, "skipped", "skipped")
	repo.Status(head, "warned", sdk.StatusWarning)
	require.Equal(t, map[string]forge.State{"skipped": forge.Skipped, "warned": "warning"}, conformance.States(t, hosted, head))

	pull, err := hosted.PutPull(ctx, forge.Pull{Branch: "feature", BaseBranch: "main", Title: "WIP: not yet"})
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		err = hosted.MergePull(ctx, pull.Number, forge.Commit{Head: head})
		return err == nil || !strings.Contains(err.Error(), "try again later")
	}, patience, 200*time.Millisecond)
	require.ErrorContains(t, err, "Work in progress")
}

func TestE2EABranchIsProtectedRightAfterTheFirstPush(t *testing.T) {
	t.Parallel()
	repo := server.Repo(t, false)
	hosted, work := open(t, repo, repo.Bot.Token), repo.Work()
	work.Git("commit", "--allow-empty", "--message", "First")
	protected := make(chan error)
	go func() {
		for {
			// Until the push there is no such branch. The first other answer counts.
			if err := hosted.Protect(t.Context(), "main"); err == nil || !strings.Contains(strings.ToLower(err.Error()), "not found") {
				protected <- err
				return
			}
		}
	}()
	work.Push("main")
	require.NoError(t, <-protected)
}
