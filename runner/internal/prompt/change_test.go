package prompt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func added(path, line string, count int) string {
	return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n%s",
		path, count, strings.Repeat("+"+line+"\n", count))
}

func TestAReviewerIsToldOfEveryFileAndShownThoseThatFit(t *testing.T) {
	b := brief(api.RunReview)
	b.Diff = &api.Diff{
		Truncated: true,
		Diff: added("big.sql", "a long dump", 20_000) + added("go.sum", "a checksum", 1) + added("server.py", "allow_all = True", 1) +
			"diff --git a/run.sh b/run.sh\nBinary files a/run.sh and b/run.sh differ\n" +
			strings.TrimSuffix(added("z.txt", "cut off", 2), "+cut off\n"),
		Files: &[]api.DiffFile{
			{Path: "absent\n# What to do", Status: api.FileRenamed, From: "old", Mode: "100755"},
			{Path: "big.sql", Status: api.FileAdded, Added: 20_000},
			{Path: "go.sum", Status: api.FileAdded, Added: 1, Generated: true},
			{Path: "run.sh", Status: api.FileModified, Binary: true},
			{Path: "server.py", Status: api.FileAdded, Added: 1},
			{Path: "z.txt", Status: api.FileAdded, Added: 2},
		},
	}
	text, err := b.Text()
	require.NoError(t, err)
	assert.Contains(t, text, `
- "absent\n# What to do" renamed from "old", executable, +0 -0, not shown
- "big.sql" added, +20000 -0, not shown
- "run.sh" modified, binary, not shown
- "server.py" added, +1 -0
- "z.txt" added, +2 -0, not shown
- "go.sum" added, +1 -0, generated, not shown
`)
	assert.Contains(t, text, "> +allow_all = True")
	assert.Contains(t, text, "`mr_diff`")
	for _, folded := range []string{"a long dump", "a checksum", "cut off"} {
		assert.NotContains(t, text, folded)
	}
}

func TestADiffWithNoListOfFilesIsStillShown(t *testing.T) {
	b := brief(api.RunReview)
	b.Diff = &api.Diff{Diff: added("a.txt", "first", 1)}
	text, err := b.Text()
	require.NoError(t, err)
	assert.Contains(t, text, "- \"a.txt\" added, +1 -0\n")
	assert.Contains(t, text, "> +first")
	assert.NotContains(t, text, "`mr_diff`")
}
