package git_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/forge"
)

func FuzzABranchOfAnyNameIsListedAndItsLeaseHolds(f *testing.F) {
	f.Add("refs/heads/я\u00a0")
	f.Add("-a/\"b\"!\xff")
	f.Fuzz(func(t *testing.T, name string) {
		branch := "team/" + name
		// A file system bounds the name of a ref's file.
		if len(name) > 200 || exec.Command("git", "check-ref-format", "refs/heads/"+branch).Run() != nil {
			return
		}
		bare := gittest.Bare(t)
		const commit = "\nmark :1\ncommitter A <a@example.com> 0 +0000\ndata 0\n"
		fill := exec.Command("git", "-C", bare.Path, "fast-import", "--quiet")
		fill.Stdin = strings.NewReader("commit refs/heads/" + branch + commit + "get-mark :1\ncommit refs/heads/main" + commit + "from refs/heads/" + branch + "\n\nget-mark :1\n")
		out, err := fill.Output()
		require.NoError(t, err)
		ids := strings.Fields(string(out))

		repo, tips := fetched(t, bare.Path)
		require.Equal(t, map[string]string{branch: ids[0], "main": ids[1]}, tips)
		var refusal *forge.Refusal
		require.ErrorAs(t, repo.Push(t.Context(), branch, ids[1], ids[1]), &refusal)
		require.True(t, refusal.Transient, refusal.Reason)
	})
}
