package conformance

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/forge"
)

// Git is the part that a plain remote passes too. The repository at url has only main, and work is a working copy of it.
func Git(t *testing.T, f forge.Forge, url string, work *gittest.Dir) {
	ctx, repo := t.Context(), must(f.Open(url))(t)
	require.Equal(t, repo.ID(), must(f.Open(strings.TrimSuffix(url, ".git")+"/"))(t).ID())
	report := repo.Check(ctx, "")
	require.Equal(t, "main", report.BaseBranch)
	require.Empty(t, report.Missing)
	require.Equal(t, []string{"base_branch"}, Codes(repo.Check(ctx, "absent").Missing))

	branch := func(name, from string, written files) string {
		work.Git("checkout", "--detach", from)
		head := work.Commit(written)
		work.Push(name)
		return head
	}
	start := work.Start("main")
	head, rival, base := branch("feature", start, files{"док": "ours\n"}), branch("rival", start, files{"док": "theirs\n"}), branch("main", start, files{"b": "b\n"})
	require.Equal(t, map[string]string{"main": base, "feature": head, "rival": rival}, must(repo.Fetch(ctx))(t))

	require.Equal(t, head, must(repo.Resolve(ctx, head[:10]))(t))
	_, err := repo.Resolve(ctx, strings.Repeat("a", 40))
	require.ErrorIs(t, err, forge.ErrNoCommit)
	require.Equal(t, start, must(repo.MergeBase(ctx, base, head))(t))
	diff, truncated, err := repo.Diff(ctx, start, head, 1000)
	require.NoError(t, err)
	require.False(t, truncated)
	require.Contains(t, diff, "+ours\n")
	require.Equal(t, "док", must(repo.(forge.Comparer).Files(ctx, start, head))(t)[0].Path)
	require.Empty(t, must(repo.(forge.Verifier).Broken(ctx, start, head))(t))

	_, err = repo.Commit(ctx, forge.Commit{Base: rival, Head: head})
	require.Equal(t, &forge.Conflict{Files: []string{"док"}}, err)
	planned := forge.Commit{Base: base, Head: head, Message: "Merge it", At: time.Now()}
	merged := must(repo.Commit(ctx, planned))(t)
	require.Equal(t, merged, must(repo.Commit(ctx, planned))(t))

	var refusal *forge.Refusal
	require.ErrorAs(t, repo.Push(ctx, "main", start, merged), &refusal)
	require.True(t, refusal.Transient)
	require.ErrorAs(t, repo.Push(ctx, "feature", "", merged), &refusal)
	require.NoError(t, repo.Push(ctx, "main", base, merged))
	undone := must(repo.(forge.Reverter).Revert(ctx, base, merged, forge.Commit{Base: merged, Message: "Undo it", At: time.Now()}))(t)
	require.NoError(t, repo.Push(ctx, "undo", "", undone))
	require.ErrorAs(t, repo.Delete(ctx, map[string]string{"feature": head, "rival": start}), &refusal)
	require.Equal(t, map[string]string{"main": merged, "rival": rival, "undo": undone}, work.Branches())
	require.Equal(t, base+" "+head, work.Git("log", "-1", "--format=%P", work.Start("main")))
	require.Empty(t, work.Git("diff", base, undone))

	require.NoError(t, f.(forge.Pruner).Prune([]string{url}, time.Now()))
	require.Equal(t, head, must(repo.Resolve(ctx, head))(t))
	listed := time.Now()
	require.Empty(t, repo.Check(ctx, "main").Missing)
	require.NoError(t, f.(forge.Pruner).Prune(nil, listed))
	require.Equal(t, head, must(repo.Resolve(ctx, head))(t), "a project is being made on it again")
	require.NoError(t, f.(forge.Pruner).Prune(nil, time.Now()))
	_, err = repo.Resolve(ctx, head)
	require.Error(t, err, "the clone is gone")
	require.Equal(t, work.Branches(), must(repo.Fetch(ctx))(t))
}
