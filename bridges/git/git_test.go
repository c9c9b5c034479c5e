package git_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

type files = map[string]string

func fetched(t *testing.T, url string) (forge.Repository, map[string]string) {
	repo, err := git.New(t.TempDir()).Open(url)
	require.NoError(t, err)
	tips, err := repo.Fetch(t.Context())
	require.NoError(t, err)
	return repo, tips
}

func TestMergeAndSquashGiveTheSameCommitInAnyMirror(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	head := work.Commit(files{"a": "a\n"})
	work.Push("feature")
	work.Start("main")
	base := work.Commit(files{"b": "b\n"})
	work.Push("main")
	first, _ := fetched(t, bare.Path)
	second, _ := fetched(t, "file://"+bare.Path+"/")
	require.Equal(t, first.ID(), second.ID())

	for branch, want := range map[string]string{"merge": base + " " + head + " Team Board", "squash": base + " Author"} {
		c := forge.Commit{Base: base, Head: head, Squash: branch == "squash", Message: "--Заголовок", At: time.Now()}
		commit, err := first.Commit(t.Context(), c)
		require.NoError(t, err)
		again, err := second.Commit(t.Context(), c)
		require.NoError(t, err)
		require.Equal(t, commit, again)
		require.NoError(t, first.Push(t.Context(), branch, "", commit))
		require.Equal(t, want+" --Заголовок", bare.Git("log", "-1", "--format=%P %an %s", branch))
		require.Equal(t, "README\na\nb", bare.Git("ls-tree", "--name-only", branch))
	}
}

func TestConflictNamesItsFiles(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	head := work.Commit(files{"README": "ours\n", "док и.txt": "ours\n", "clean": "x"})
	work.Push("feature")
	work.Start("main")
	base := work.Commit(files{"README": "theirs\n", "док и.txt": "theirs\n"})
	work.Push("main")
	repo, _ := fetched(t, bare.Path)
	_, err := repo.Commit(t.Context(), forge.Commit{Base: base, Head: head})
	require.Equal(t, &forge.Conflict{Files: []string{"README", "док и.txt"}}, err)
}

func TestPushMovesOnlyTheExpectedTip(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	first := work.Start("main")
	second := work.Commit(files{"a": "a"})
	work.Push("feature")
	repo, _ := fetched(t, bare.Path)
	moved := &forge.Refusal{Reason: "the branch has moved meanwhile", Words: words.New("merge.moved").Wording(), Transient: true}
	require.Equal(t, moved, repo.Push(t.Context(), "feature", "", first))
	require.NoError(t, repo.Push(t.Context(), "copy", "", second))
	require.Equal(t, moved, repo.Delete(t.Context(), map[string]string{"feature": first, "copy": second}))
	require.NoError(t, repo.Delete(t.Context(), map[string]string{"feature": second}))

	require.NoError(t, os.WriteFile(filepath.Join(bare.Path, "hooks", "pre-receive"), []byte("#!/bin/sh\necho frozen for release\nexit 1\n"), 0o755))
	var refusal *forge.Refusal
	require.ErrorAs(t, repo.Push(t.Context(), "main", first, second), &refusal)
	require.Contains(t, refusal.Reason, "frozen for release")
	require.Equal(t, map[string]string{"main": first}, work.Branches())
}

func TestDiffIsBoundedText(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	base := work.Start("main")
	head := work.Commit(files{"а.txt": "latin \xe9\n" + strings.Repeat("строка\n", 50_000)})
	work.Push("main")
	repo, _ := fetched(t, bare.Path)
	diff, truncated, err := repo.Diff(t.Context(), base, head, 1000)
	require.NoError(t, err)
	require.True(t, truncated && utf8.ValidString(diff) && len(diff) <= 1010)
	require.Contains(t, diff, "+++ b/а.txt")
	require.True(t, strings.HasSuffix(diff, "+строка\n"))
	diff, truncated, err = repo.Diff(t.Context(), "", head, 1<<20)
	require.NoError(t, err)
	require.False(t, truncated)
	require.Equal(t, 50_000, strings.Count(diff, "+строка\n"))
}

func TestResolveTakesOnlyCommitNames(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	work.Push("0000000")
	repo, tips := fetched(t, bare.Path)
	full, err := repo.Resolve(t.Context(), strings.ToUpper(tips["main"][:8]))
	require.NoError(t, err)
	require.Equal(t, tips["main"], full)
	for _, name := range []string{"main", "--all", "0000000", strings.Repeat("a", 40), bare.Git("rev-parse", "main^{tree}")} {
		_, err := repo.Resolve(t.Context(), name)
		require.ErrorIs(t, err, forge.ErrNoCommit, name)
	}
}

func TestCheckSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	bare := gittest.Bare(t)
	repo, _ := fetched(t, bare.Path)
	require.Equal(t, forge.Report{BaseBranch: "main", Empty: true}, repo.Check(t.Context(), ""))

	work := gittest.Work(t, bare.Path)
	unborn, _ := fetched(t, work.Path)
	require.Equal(t, "no_commit", unborn.Check(t.Context(), "").Missing[0].Code)
	work.Commit(nil)
	work.Push("trunk")
	require.Equal(t, forge.Report{BaseBranch: "trunk"}, repo.Check(t.Context(), ""))
	work.Push("teamboard")
	for branch, code := range map[string]string{"main": "base_branch", "--force": "branch_name", "a..b": "branch_name", "trunk": "branch_in_the_way"} {
		require.Equal(t, code, repo.Check(t.Context(), branch).Missing[0].Code)
	}
	require.NoError(t, os.RemoveAll(bare.Path))
	require.Equal(t, "unreachable", repo.Check(t.Context(), "").Missing[0].Code)
}

func TestFetchSurvivesAKilledGitAndALostCache(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	cache := t.TempDir()
	repo, err := git.New(cache).Open(bare.Path)
	require.NoError(t, err)
	expectNewTip := func() {
		head := work.Commit(nil)
		work.Push("main")
		tips, err := repo.Fetch(t.Context())
		require.NoError(t, err)
		require.Equal(t, head, tips["main"])
	}
	expectNewTip()
	refs, _ := filepath.Glob(filepath.Join(cache, "*", "refs", "heads", "main"))
	require.NoError(t, os.WriteFile(refs[0]+".lock", nil, 0o600))
	require.NoError(t, os.Chtimes(refs[0]+".lock", time.Time{}, time.Now().Add(-time.Hour)))
	expectNewTip()
	require.NoError(t, os.RemoveAll(cache))
	expectNewTip()
}

func TestPasswordIsSentButNeverShownOrStored(t *testing.T) {
	t.Parallel()
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		http.Error(w, "you sent "+password+" in "+r.Header.Get("Authorization"), http.StatusForbidden)
	}))
	defer remote.Close()
	cache := t.TempDir()
	repo, err := git.NewWithPassword(cache, git.Password{User: "bot", Secret: "s3cret"}).Open(remote.URL + "/web.git")
	require.NoError(t, err)
	_, err = repo.Fetch(t.Context())
	require.ErrorContains(t, err, "you sent *** in Basic ***")
	gittest.RequireAbsent(t, cache, "s3cret")
}
