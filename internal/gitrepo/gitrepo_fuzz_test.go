package gitrepo_test

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/gitrepo"
)

func FuzzAddressesListsAndPointers(f *testing.F) {
	f.Add("https://bot@Git.example.com:3000/acme/web.git", "../lib.git")
	f.Add("https://example.com", "./@other.example/lib")
	f.Add("https://example.com:/web", "git@example.com:@other.example/lib")
	f.Add("git@example.com:acme/web", "https://example.com/acme/lib")
	f.Add("/srv/a.b.path", "version https://git-lfs.github.com/spec/v1\noid sha256:"+strings.Repeat("a", 64)+"\nsize 1\n")
	f.Fuzz(func(t *testing.T, first, second string) {
		remote := gitrepo.ParseAddress(first)
		require.Equal(t, first, remote.String())
		for _, address := range remote.Addresses(second) {
			// The remote's password goes to an address on the same server, so another reader must find the same host there.
			if u, err := url.Parse(address.String()); err == nil && remote.HTTP() && remote.Host != "" && remote.SameServer(address) && !strings.Contains(remote.Host, "%") {
				require.Equal(t, remote.Host, strings.ToLower(u.Host), address.String())
			}
		}

		if oid := gitrepo.PointedTo([]byte(second)); oid != "" {
			require.Regexp(t, `^lfs/objects/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{64}$`, gitrepo.LFSPath(oid))
			require.Contains(t, second, "\noid sha256:"+oid)
		}

		for _, change := range gitrepo.Changes(first) {
			require.NotEmpty(t, change.ID)
		}
		for at, module := range gitrepo.Submodules(first) {
			require.True(t, at == path.Clean(module.Path) && module.URL != "")
		}
		if first == "" || second == "" || strings.Contains(first+second, "\x00") {
			return
		}
		require.Equal(t, []gitrepo.Change{{Path: first, ID: "b", Earlier: []string{"a"}}, {Path: second, ID: "c", Link: true}},
			gitrepo.Changes(":100644 100755 a b M\x00"+first+"\x00:100644 000000 a 0 D\x00"+first+"\x00::000000 100644 160000 0 a c AT\x00"+second+"\x00"))
		name, _, _ := strings.Cut(first, "\n")
		require.Equal(t, map[string]gitrepo.Submodule{path.Clean(first): {Name: name, Path: path.Clean(first), URL: second}},
			gitrepo.Submodules("submodule."+name+".path\n"+first+"\x00submodule."+name+".url\n"+second+"\x00"))
	})
}
