package file_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/dev/alloctest"
	st "uix.su/teamboard/server/servertest"
)

func TestAFileOfTooManyLinesIsListedButNotCompared(t *testing.T) {
	s := st.New(t)
	s.Project("DOC", api.ProjectFields{})
	writer := s.Agent("writer")
	key := s.Todo("DOC", "Write", api.TaskFields{}).Key
	run := take(t, writer, key)
	put(t, writer.Client, "lines.txt", strings.Repeat("a\n", 500_000), client.UploadOptions{Run: run})
	write(t, writer, run, "short.txt", "hello\n")
	submit(t, writer, run)

	var diff api.Diff
	alloctest.AtMost(t, 16, func() { diff = st.Do(t, s.Owner, api.MRDiff, api.MRDiffInput{Task: key}) })
	require.True(t, diff.Truncated)
	require.Contains(t, diff.Diff, "Binary files /dev/null and b/lines.txt differ")
	require.Contains(t, diff.Diff, "+hello")
}
