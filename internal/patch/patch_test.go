package patch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/patch"
)

func part(name, line string) string {
	return "diff --git a/" + name + " b/" + name + "\n@@ -0,0 +1 @@\n+" + line + "\n"
}

func TestGeneratedFilesGetOnlyTheRoomThatIsLeft(t *testing.T) {
	first, second, source := part("dist/a", "built"), part("dist/b", "built"), part("server.py", "written")
	sieve := &patch.Sieve{Limit: len(first + source), FileLimit: 100}
	_, err := sieve.Write([]byte(first + second + source))
	require.NoError(t, err)
	require.Equal(t, source+first, sieve.Kept())
}

func TestNoTwoPathsShareAName(t *testing.T) {
	for path, want := range map[string]string{
		"файл \"1\"": "файл \"1\"", "a\xff": `"a\xff"`, `"a\xff"`: `"\"a\\xff\""`, "a\uFFFD": "\"a\uFFFD\"",
	} {
		assert.Equal(t, want, patch.Name(path))
	}
}

func TestASieveKeepsWholeFilesHoweverTheDiffArrives(t *testing.T) {
	a, b, c := part("a", "diff --git a/x b/x"), part("b", "second"), part("c", "beyond the limit")
	diff := a + part("large", strings.Repeat("diff --git ", 50)) + b + c
	for size := 1; size <= len(diff); size++ {
		sieve := &patch.Sieve{Limit: len(a+b+c) - 1, FileLimit: 100}
		for chunk := range slices.Chunk([]byte(diff), size) {
			_, err := sieve.Write(chunk)
			require.NoError(t, err)
		}
		require.Equal(t, a+b, sieve.Kept(), "in chunks of %d", size)
	}
}

func TestGeneratedFilesAreKnownByName(t *testing.T) {
	for path, want := range map[string]bool{
		"package-lock.json": true, "web/yarn.lock": true, "go.sum": true, "api/x.pb.go": true, "web/dist/app.js": true, "a.min.js": true,
		"lock.go": false, "package.json": false, "go.mod": false, "distance/a.go": false, "dist": false, "generate.go": false,
	} {
		assert.Equal(t, want, patch.Generated(api.DiffFile{Path: path}), path)
	}
	assert.False(t, patch.Generated(api.DiffFile{Path: "dist/auth.go", From: "auth.go"}))
}
