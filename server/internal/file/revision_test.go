package file_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	st "uix.su/teamboard/server/servertest"
)

func take(t *testing.T, agent st.Member, task string) string {
	t.Helper()
	return st.Do(t, agent, api.TaskTake, api.TaskTakeInput{Task: task}).Run.ID
}

func write(t *testing.T, agent st.Member, run, path, text string) api.File {
	t.Helper()
	return st.Do(t, agent, api.FileWrite, api.FileWriteInput{Write: api.Write{Run: run}, Project: "DOC", Path: path, Text: text})
}

func submit(t *testing.T, agent st.Member, run string, attachments ...string) api.Task {
	t.Helper()
	return st.Do(t, agent, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run}, Result: "Written", Attachments: attachments})
}

func judge(t *testing.T, s *st.Server, task api.Task, verdict api.Verdict) api.TaskDetail {
	t.Helper()
	st.Do(t, s.Owner, api.TaskReview, api.TaskReviewInput{Task: task.Key, Revision: task.Revision, Verdict: verdict, Comment: "Read"})
	return s.Task(task.Key)
}

func TestAProjectWithNoRepositoryGoesFromTaskToApprovedDocument(t *testing.T) {
	s := docs(t)
	writer := s.Agent("writer")
	put(t, s.Owner, "guide.md", "# Guide\nold\n", client.UploadOptions{})
	key := s.Todo("DOC", "Rewrite the guide", api.TaskFields{}).Key

	run := take(t, writer, key)
	write(t, writer, run, "guide.md", "# Guide\nrough\n")
	require.True(t, write(t, writer, run, "guide.md", "# Guide\nnew\n").Draft)
	put(t, writer.Client, "схема.png", "\x89PNG\r\n\x1a\n\x00", client.UploadOptions{Run: run})
	require.Equal(t, []string{"guide.md v2", "схема.png v1"}, paths(t, s.Owner, api.FileListInput{Task: key}))
	first := submit(t, writer, run)
	require.Equal(t, api.StatusInReview, first.Status)
	require.Nil(t, first.MR)
	require.Len(t, s.Task(key).Submitted, 2)
	diff := st.Do(t, s.Owner, api.MRDiff, api.MRDiffInput{Task: key}).Diff
	require.Contains(t, diff, "diff --git a/guide.md b/guide.md\n--- a/guide.md\n+++ b/guide.md\n@@ -1,2 +1,2 @@\n # Guide\n-old\n+new\n")
	require.Contains(t, diff, "Binary files /dev/null and b/схема.png differ\n")
	one := st.Do(t, s.Owner, api.MRDiff, api.MRDiffInput{Task: key, Path: "guide.md"})
	require.NotContains(t, one.Diff, "схема.png")
	require.Contains(t, one.Changed(), api.DiffFile{Path: "guide.md", Status: api.FileModified, Added: 1, Deleted: 1})
	require.Contains(t, one.Changed(), api.DiffFile{Path: "схема.png", Status: api.FileAdded, Binary: true})

	st.Refused(t, api.CodeLeaseLost, writer, api.FileWrite, api.FileWriteInput{Write: api.Write{Run: run}, Project: "DOC", Path: "guide.md", Text: "late"})
	_, err := writer.Upload(t.Context(), "DOC", "guide.md", strings.NewReader("late"), client.UploadOptions{Task: key})
	require.Equal(t, api.CodeForbidden, api.CodeOf(err))
	require.True(t, write(t, writer, "", "guide.md", "unfenced").Draft)
	require.Equal(t, "# Guide\nnew\n", get(t, s.Owner, "guide.md", client.DownloadOptions{Task: key}))

	require.Equal(t, api.StatusRejected, judge(t, s, first, api.Reject).Status)
	require.Equal(t, "# Guide\nold\n", get(t, s.Owner, "guide.md", client.DownloadOptions{}))
	run = take(t, writer, key)
	write(t, writer, run, "guide.md", "# Guide\nbetter\n")
	require.Equal(t, api.StatusDone, judge(t, s, submit(t, writer, run), api.Approve).Status)
	require.Equal(t, "# Guide\nbetter\n", get(t, s.Owner, "guide.md", client.DownloadOptions{}))
	require.Equal(t, []string{"guide.md v2", "схема.png v1"}, paths(t, s.Owner, api.FileListInput{}))
	require.Contains(t, st.Do(t, s.Owner, api.MRDiff, api.MRDiffInput{Task: key}).Diff, "-old\n+better\n")
}

func TestReplacingAVersionThatIsNoLongerCurrentIsAConflict(t *testing.T) {
	s := docs(t)
	writer := s.Agent("writer")
	put(t, s.Owner, "guide.md", "one\n", client.UploadOptions{})
	key := s.Todo("DOC", "Rewrite the guide", api.TaskFields{}).Key
	run := take(t, writer, key)
	write(t, writer, run, "guide.md", "draft\n")
	put(t, s.Owner, "guide.md", "two\n", client.UploadOptions{})
	write(t, writer, run, "guide.md", "draft, unaware\n")
	write(t, writer, run, "a-new.md", "new\n")

	task := judge(t, s, submit(t, writer, run), api.Approve)
	require.Equal(t, api.StatusRejected, task.Status)
	require.Contains(t, task.Reviews[len(task.Reviews)-1].Comment, "guide.md")
	require.Equal(t, []string{"guide.md v2"}, paths(t, s.Owner, api.FileListInput{}), "all of a revision, or none")

	run = take(t, writer, key)
	require.Equal(t, "two\n", st.Do(t, writer, api.FileRead, api.FileReadInput{Project: "DOC", Path: "guide.md", Task: key}).Text)
	write(t, writer, run, "guide.md", "two and draft\n")
	require.Equal(t, api.StatusDone, judge(t, s, submit(t, writer, run), api.Approve).Status)
	require.Equal(t, []string{"a-new.md v1", "guide.md v3"}, paths(t, s.Owner, api.FileListInput{}))
}

func TestASubmissionAdoptsOnlyItsAuthorsDrafts(t *testing.T) {
	s := docs(t)
	writer := s.Agent("writer")
	own := put(t, writer.Client, "own.md", "text", client.UploadOptions{})
	foreign := put(t, s.Agent("other").Client, "foreign.md", "text", client.UploadOptions{})
	run := take(t, writer, s.Todo("DOC", "Write", api.TaskFields{}).Key)
	put(t, writer.Client, "held.md", "text", client.UploadOptions{})
	evidence := put(t, writer.Client, "log.txt", "text", client.UploadOptions{Run: run, Attachment: true})
	require.Equal(t, api.StatusDone, judge(t, s, submit(t, writer, run, own.ID, foreign.ID, evidence.ID), api.Approve).Status)
	require.Equal(t, []string{"held.md v1", "own.md v1"}, paths(t, s.Owner, api.FileListInput{}))
}
