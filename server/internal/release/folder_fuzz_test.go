package release

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func FuzzChecksumsOfferOnlyTheFoldersOwnArchives(f *testing.F) {
	const name, emptySum = "teamboard-1.2.3-linux-amd64.tar.gz", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	f.Add("\ufeff" + strings.ToUpper(emptySum) + " *./" + name + "\r\n")
	f.Add(emptySum + "  ../teamboard-0-linux-amd64.tar.gz\n" + strings.Repeat("0", 64) + "  " + name)
	dir := filepath.Join(f.TempDir(), "releases")
	require.NoError(f, os.Mkdir(dir, 0o700))
	for _, file := range []string{name, "../teamboard-0-linux-amd64.tar.gz", "teamboard-0-linux-amd64.deb"} {
		require.NoError(f, os.WriteFile(filepath.Join(dir, file), nil, 0o600))
	}
	f.Fuzz(func(t *testing.T, sums string) {
		// No line, however damaged, costs the one after it.
		require.NoError(t, os.WriteFile(filepath.Join(dir, sumsName), []byte(sums+"\n"+emptySum+"  "+name), 0o600))
		listed := Folder(dir).List().Archives
		require.True(t, slices.ContainsFunc(listed, func(archive api.ReleaseArchive) bool { return archive.Intact }))
		for _, archive := range listed {
			require.Equal(t, api.ReleaseArchive{Name: name, Version: "1.2.3", Platform: "linux-amd64", SHA256: archive.SHA256, Intact: archive.SHA256 == emptySum}, archive)
		}
	})
}
