package git_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/patch"
	"uix.su/teamboard/server/forge"
)

func TestEveryKindOfChangeIsListedAndCanBeReadAlone(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	long := strings.Repeat("a line that stays\n", 20)
	from := work.Commit(files{"old name": long, "script": "run\n", "gone": "x\n", "link": "text\n", "place": "a file\n"})
	work.Git("mv", "old name", "new\tname")
	work.Git("rm", "gone", "link", "place")
	require.NoError(t, os.Chmod(filepath.Join(work.Path, "script"), 0o755))
	require.NoError(t, os.Symlink("script", filepath.Join(work.Path, "link")))
	work.Write(files{
		"new\tname": long + "more\n", "*": "star\n", ":(top)x": "colon\n", "--help": "dashes\n", "two\nlines \"q\"": "diff --git a/x b/x\n",
		"caf\xe9": "one\n", "caf\xe8": "two\n", "logo.png": "\x00\x01", "place/inside": "deeper\n", "я b/я": "ru\n",
		".gitattributes": "* -diff\n", ".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = ./lib\nignore = all\n",
	})
	work.Git("add", "--all")
	work.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",lib")
	work.Git("commit", "--message", "Everything")
	work.Push("main")
	repo, tips := fetched(t, bare.Path)
	comparer, to := repo.(forge.Comparer), tips["main"]

	added := func(path string, lines int) api.DiffFile {
		return api.DiffFile{Path: path, Status: api.FileAdded, Added: lines}
	}
	want := []api.DiffFile{
		added(`"caf\xe8"`, 1), added(`"caf\xe9"`, 1), added("*", 1), added("--help", 1), added(".gitattributes", 1), added(".gitmodules", 4), added(":(top)x", 1),
		{Path: "gone", Status: api.FileDeleted, Deleted: 1},
		{Path: "lib", Status: api.FileAdded, Added: 1, Mode: "160000"},
		{Path: "link", Status: api.FileModified, Added: 1, Deleted: 1, Mode: "120000"},
		{Path: "logo.png", Status: api.FileAdded, Binary: true},
		{Path: "new\tname", Status: api.FileRenamed, From: "old name", Added: 1},
		{Path: "place", Status: api.FileDeleted, Deleted: 1}, added("place/inside", 1),
		{Path: "script", Status: api.FileModified, Mode: "100755"},
		added("two\nlines \"q\"", 1), added("я b/я", 1),
	}
	listed, err := comparer.Files(t.Context(), from, to)
	require.NoError(t, err)
	require.Len(t, listed, len(want))
	for i, file := range want {
		assert.Equal(t, file, listed[i].DiffFile)
		diff, truncated, err := comparer.Patch(t.Context(), from, to, file.Path, 1000)
		require.NoError(t, err)
		assert.False(t, truncated)
		parts := patch.Split(diff)
		require.Len(t, parts, 1, "%q: %s", file.Path, diff)
		if strings.HasPrefix(file.Path, `"`) {
			parts[0].Path = file.Path // the diff is UTF-8, and cannot spell it
		}
		assert.Equal(t, file, parts[0].DiffFile)
	}
}

func TestALargeFileIsLeftOutOfAPatchRatherThanThoseAfterIt(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	from := work.Git("rev-parse", "HEAD")
	to := work.Commit(files{"a": "first\n", "b": strings.Repeat("line\n", 50_000), "c": strings.Repeat("x", 200_000), "d": "last\n"})
	work.Push("main")
	repo, _ := fetched(t, bare.Path)
	diff, truncated, err := repo.(forge.Comparer).Patch(t.Context(), from, to, "", 10_000)
	require.NoError(t, err)
	require.True(t, truncated)
	parts := patch.Split(diff)
	require.Len(t, parts, 2)
	require.Contains(t, parts[0].Text, "+first\n")
	require.Contains(t, parts[1].Text, "+last\n")
}

func TestLeftoversAreWhatOnlyTheBranchsHistoryHolds(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	work.Commit(files{"deleted by the branch": "x", "deleted by the base": "y"})
	work.Push("main")
	work.Commit(files{".env": "secret", "kept": "first"})
	work.Git("rm", ".env", "deleted by the branch")
	work.Commit(files{"kept": "second"})
	work.Push("feature")
	work.Start("main")
	work.Git("rm", "deleted by the base")
	base := work.Commit(files{"theirs": "z"})
	work.Push("main")
	work.Start("feature")
	work.Git("merge", "--no-commit", "origin/main")
	work.Commit(files{"added in a merge": "secret"})
	work.Git("rm", "added in a merge")
	head := work.Commit(nil)
	work.Push("feature")

	repo, _ := fetched(t, bare.Path)
	left, err := repo.(forge.Comparer).Leftovers(t.Context(), base, head, head)
	require.NoError(t, err)
	require.Equal(t, []string{".env", "added in a merge"}, left)
}

func TestLeftoversIncludeUndoneChangesAndOverwrittenSecrets(t *testing.T) {
	t.Parallel()
	const start = "token = \"known-to-the-base\"\n"
	cases := map[string]struct {
		draft, final string
		left         bool
	}{
		"undone":          {start + "anything\n", start, true},
		"variable":        {"API_KEY=made-up-value\n", "API_KEY=\n", true},
		"yaml":            {"  password: made-up\r\n", "  password: ${PASSWORD}\r\n", true},
		"json":            {`{"apiToken": "made-up"}`, `{}`, true},
		"go":              {`secret := "made-up"`, `secret := os.Getenv("SECRET")`, true},
		"address":         {"postgres://app:made-up@db/app", "postgres://db/app", true},
		"header":          {"Authorization: Bearer made-up-made-up-made-up", "Authorization:", true},
		"pem":             {"\x00-----BEGIN RSA PRIVATE KEY-----\n", "none\n", true},
		"reworked":        {"key := cache.Key(a)\nreturn 1\n", "return 2\n", false},
		"approved secret": {"KEY=made-up\n", "KEY=made-up\nmore\n", false},
		"the base's own":  {start + "more\n", "more\n", false},
	}
	before, drafts, finals := files{}, files{}, files{}
	var want []string
	for name, c := range cases {
		if before[name], drafts[name], finals[name] = start, c.draft, c.final; c.left {
			want = append(want, name)
		}
	}
	drafts["new"], finals["new"] = "TOKEN=made-up", "TOKEN="
	bare, work := gittest.Seeded(t)
	base := work.Commit(before)
	work.Commit(drafts)
	head := work.Commit(finals)
	work.Push("feature")
	repo, _ := fetched(t, bare.Path)
	left, err := repo.(forge.Comparer).Leftovers(t.Context(), base, head, head)
	require.NoError(t, err)
	require.ElementsMatch(t, append(want, "new"), left)
}

func TestTextWithANULCanBeReadAlone(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	from := work.Git("rev-parse", "HEAD")
	to := work.Commit(files{"run.sh": "#!/bin/sh\n# \x00\nmake deploy\n"})
	work.Push("main")
	repo, _ := fetched(t, bare.Path)
	diff, _, err := repo.(forge.Comparer).Patch(t.Context(), from, to, "run.sh", 1000)
	require.NoError(t, err)
	require.Contains(t, diff, "+# \uFFFD\n+make deploy\n")
}

func TestANameThatGitWillNotCheckOutBreaksTheRepository(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	from := work.Git("rev-parse", "HEAD")
	work.Commit(files{"a/b": "x", "a.b": "x", "я": "x"})
	tree := filepath.Join(t.TempDir(), "tree")
	blob, err := hex.DecodeString(work.Git("rev-parse", "HEAD:a.b"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(tree, []byte("100644 .GIT\x00"+string(blob)), 0o600))
	forbidden := work.Git("commit-tree", "-p", "HEAD", "-m", "Add", work.Git("hash-object", "-w", "--literally", "-t", "tree", tree))
	work.Git("push", bare.Path, forbidden+":refs/heads/feature")
	repo, _ := fetched(t, bare.Path)

	broken, err := repo.(forge.Verifier).Broken(t.Context(), from, forbidden+"^")
	require.NoError(t, err)
	require.Empty(t, broken)
	broken, err = repo.(forge.Verifier).Broken(t.Context(), from, forbidden)
	require.NoError(t, err)
	require.Len(t, broken, 1)
	require.Equal(t, ".GIT has a name that git refuses to check out. Remove or rename it.", broken[0].Text)
}

func TestTwoMovesOfASubmoduleConflict(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	link := func(digit, branch string) string {
		work.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat(digit, 40)+",lib")
		work.Git("commit", "--message", "Move the library")
		work.Push(branch)
		return work.Git("rev-parse", "HEAD")
	}
	start, head := link("1", "main"), link("2", "feature")
	work.Start("main")
	base := link("3", "main")
	repo, _ := fetched(t, bare.Path)
	_, err := repo.Commit(t.Context(), forge.Commit{Base: base, Head: head, Message: "Merge"})
	require.Equal(t, &forge.Conflict{Files: []string{"lib"}}, err)

	replayed, clean, err := repo.(forge.Comparer).Replay(t.Context(), start, head, base)
	require.NoError(t, err)
	require.False(t, clean)
	differing, err := repo.(forge.Comparer).Files(t.Context(), base, replayed)
	require.NoError(t, err)
	require.Empty(t, differing)
}
