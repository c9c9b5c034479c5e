package patch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/patch"
)

// The package git compares what is read here with git's own account of a change.
func FuzzADiffIsCutOnlyBetweenFilesOrLines(f *testing.F) {
	const edit = "diff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-old\n+diff --git a/x b/x\n"
	f.Add(edit+"diff --git a/go.sum b/go.sum\nnew file mode 100755\n@@ -0,0 +1 @@\n+sum\n"+edit, uint8(3), uint16(200))
	f.Add("diff --git \"a/\\t\" b/я\nrename from \"\\t\"\nrename to я\nBinary files a and b differ\n", uint8(0), uint16(1000))
	f.Add("diff --git \ndiff --git\n", uint8(9), uint16(0))
	f.Fuzz(func(t *testing.T, diff string, chunk uint8, room uint16) {
		limit, joined := int(room), ""
		for _, part := range patch.Split(diff) {
			joined += part.Text
			require.LessOrEqual(t, part.Added+part.Deleted, strings.Count(part.Text, "\n"))
		}
		require.Equal(t, diff, joined)

		kept, truncated := patch.Beginning(diff, limit)
		require.True(t, strings.HasPrefix(diff, kept) && len(kept) <= limit)
		require.Equal(t, kept != diff, truncated)
		require.True(t, !truncated || kept == "" || strings.HasSuffix(kept, "\n"))

		// Git begins with a file's heading, and ends every line.
		diff = "diff --git " + diff + "\n"
		sift := func(size int) string {
			sieve := &patch.Sieve{Limit: limit, FileLimit: limit}
			for piece := range slices.Chunk([]byte(diff), size) {
				_, _ = sieve.Write(piece)
			}
			return sieve.Kept()
		}
		kept = sift(int(chunk) + 1)
		require.Equal(t, sift(len(diff)), kept, "how it was written matters")
		require.LessOrEqual(t, len(kept), limit)
		require.Subset(t, files(diff), files(kept))
		require.True(t, len(diff) > limit || len(kept) == len(diff), "it fits, and a file is missing")
	})
}

func files(diff string) []string {
	return strings.Split("\n"+strings.TrimSuffix(diff, "\n"), "\ndiff --git ")[1:]
}
