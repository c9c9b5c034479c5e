package git_test

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/gitrepo"
	"uix.su/teamboard/internal/patch"
	"uix.su/teamboard/server/forge"
)

func FuzzAnAcceptedURLNamesNoHelperOptionOrPassword(f *testing.F) {
	for _, url := range []string{
		"https://Git.example.com:3000/acme/web.git", "git@example.com:acme/web", "git+ssh://git@[2001:db8::1]:22/web", "file:///srv/web", "/srv/../web",
		"ext::program", "ssh://-option/web", "https://anna:password@example.com/web",
	} {
		f.Add(url)
	}
	f.Fuzz(func(t *testing.T, url string) {
		remote, err := git.ParseURL(url)
		if err != nil {
			return
		}
		require.False(t, strings.ContainsFunc(url, unicode.IsControl))
		require.NotRegexp(t, `^-|^[A-Za-z0-9+.-]*::|^[a-z+]+://(-|[^/]*:[^/]*@)`, url)
		require.False(t, strings.HasPrefix(remote.Host, "-"))
		require.True(t, remote.Host != "" || filepath.IsAbs(remote.Path))
		// A password is sent by what the other reader of addresses makes of it.
		if address := gitrepo.ParseAddress(url); address.HTTP() && !strings.Contains(address.Host, "%") {
			require.Equal(t, remote.Host, address.Hostname())
		}
	})
}

// A file is renamed, or deleted while another is added. Git tells of that in two forms, each of which has its own reader.
func FuzzAChangeIsReadAsGitMadeIt(f *testing.F) {
	f.Add("old name", "я b/\"я\"\t\n", "diff --git a/x b/x\n@@\n", true)
	f.Add(":(top)*", "a/ b/\\[", "++ a\n-- b", false)
	f.Fuzz(func(t *testing.T, old, name, content string, renames bool) {
		for _, path := range []string{old, name} {
			// The text of a diff cannot spell a name that is not UTF-8.
			if !fs.ValidPath(path) || path == "." || old == name || strings.ContainsAny(path, "\x00\ufffd") || strings.Contains(strings.ToLower(path), "git") {
				return
			}
		}
		var script string
		for i, file := range [][2]string{{old, content}, {name, map[bool]string{true: content, false: "other\n"}[renames]}} {
			script += fmt.Sprintf("commit refs/heads/%d\ncommitter A <a@example.com> 0 +0000\ndata 0\nM 100644 inline \"", i)
			for _, b := range []byte(file[0]) {
				script += fmt.Sprintf(`\%03o`, b)
			}
			script += fmt.Sprintf("\"\ndata %d\n%s\n", len(file[1]), file[1])
		}
		bare := gittest.Bare(t)
		fill := exec.Command("git", "-C", bare.Path, "fast-import", "--quiet")
		fill.Stdin = strings.NewReader(script)
		require.NoError(t, fill.Run())
		repo, tips := fetched(t, bare.Path)
		comparer := repo.(forge.Comparer)

		listed, err := comparer.Files(t.Context(), tips["0"], tips["1"])
		require.NoError(t, err)
		var named []string
		for _, file := range listed {
			if named = append(named, file.Path); file.Status == api.FileRenamed {
				named = append(named, file.From)
			}
			diff, _, err := comparer.Patch(t.Context(), tips["0"], tips["1"], file.Path, 100*len(script))
			require.NoError(t, err)
			parts := patch.Split(diff)
			require.Len(t, parts, 1, diff)
			if file.Binary { // it may be shown as text all the same
				file.Binary, file.Added, file.Deleted = parts[0].Binary, parts[0].Added, parts[0].Deleted
			}
			require.Equal(t, file.DiffFile, parts[0].DiffFile, diff)
		}
		require.ElementsMatch(t, []string{patch.Name(old), patch.Name(name)}, named)
	})
}
