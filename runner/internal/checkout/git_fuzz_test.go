package checkout

import (
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRefsAndQuotedPathsAreReadAsGitHoldsThem(f *testing.F) {
	f.Add("v1/refs/tags/я\u00a0", "plain/файл ")
	f.Add("a b", "\"a\"\t\\\n\a\x7fя")
	f.Fuzz(func(t *testing.T, tag, path string) {
		if !fs.ValidPath(strings.ToValidUTF8(path, "x")) || path == "." || strings.Contains(path, "\x00") || strings.Contains(strings.ToLower(path), "git") {
			return
		}
		// A file system bounds the name of a ref's file.
		if len(tag) > 200 || exec.Command("git", "check-ref-format", "refs/tags/"+tag).Run() != nil {
			tag = "v1"
		}
		m := (&fixture{t: t}).newStore().mirror("unused")
		require.NoError(t, exec.Command("git", "init", "--quiet", "--bare", "--template=", m.dir).Run())
		script := "commit refs/tags/" + tag + "\nmark :1\ncommitter A <a@example.com> 0 +0000\ndata 0\nM 100644 inline \""
		for _, b := range []byte(path) {
			script += fmt.Sprintf(`\%03o`, b)
		}
		commit, err := m.git(t.Context(), Command{Stdin: strings.NewReader(script + "\"\ndata 0\n\nget-mark :1\n")}, "fast-import", "--quiet")
		require.NoError(t, err)

		tags, err := m.refs(t.Context(), "refs/tags/")
		require.NoError(t, err)
		require.Equal(t, map[string]string{tag: commit}, tags)
		printed, err := m.git(t.Context(), Command{}, "-c", "core.quotePath=false", "ls-tree", "-r", "--name-only", commit)
		require.NoError(t, err)
		require.Equal(t, path, unquote(printed))
	})
}
