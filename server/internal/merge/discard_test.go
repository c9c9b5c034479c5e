package merge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestAMergeByHandClosesATaskOnlyIfItBringsSomeOfTheChange(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(quickly))
	ours := func(commit string) { tm.work.Git("merge", "--quiet", "--strategy=ours", "--no-edit", commit) }
	// Each case changes the files name and name-2, and merges them with main checked out.
	for name, c := range map[string]struct {
		merge func(name, head string)
		want  api.Status
	}{
		"ours": {func(_, head string) { ours(head) }, api.StatusRejected},
		"ours-in-a-conflict": {func(name, head string) {
			tm.work.Commit(files{name: "theirs"})
			ours(head)
		}, api.StatusRejected},
		"ours-on-a-side-branch": {func(_, head string) {
			ours(head)
			side := tm.work.Commit(files{"side": "x"})
			tm.work.Start("main")
			tm.work.Git("merge", "--quiet", "--no-ff", "--no-edit", side)
		}, api.StatusRejected},
		"ours-and-then-the-change": {func(name, head string) {
			ours(head)
			tm.work.Commit(files{name: "new", name + "-2": "new"})
		}, api.StatusDone},
		"a-part": {func(name, head string) {
			tm.work.Commit(files{name: "new"})
			ours(head)
		}, api.StatusDone},
		"undone-later": {func(_, head string) {
			tm.work.Git("merge", "--quiet", "--no-ff", "--no-edit", head)
			tm.work.Git("revert", "--mainline=1", "--no-edit", "HEAD")
		}, api.StatusDone},
	} {
		key := tm.change(files{name: "new", name + "-2": "new"})
		head := tm.published(key).MR.Head
		tm.work.Start("main")
		c.merge(name, head)
		tm.work.Push("main")
		closed := tm.WaitTask(key, func(task api.TaskDetail) bool { return task.MR.State != api.MROpen })
		require.Equal(t, c.want, closed.Status, name)
	}
}

func changeIsLeftOutOfAMerge(t *testing.T, on setting) {
	tm := on(t, api.PolicyPatch{}, pollEvery(quickly))
	key := tm.change(files{"a": "a"})
	head := tm.published(key).MR.Head
	tm.work.Start("main")
	tm.work.Git("merge", "--quiet", "--strategy=ours", "--no-edit", head)
	tm.work.Push("main")
	require.Contains(t, lastReview(tm.WaitStatus(key, api.StatusRejected)).Comment, "left out all of its change")

	run := tm.take(key)
	require.Equal(t, "main", run.Git.Start)
	tm.submit(run, tm.work.Commit(files{"a": "a"}))
	tm.judge(key, api.Approve)
	tm.WaitStatus(key, api.StatusDone)
	require.True(t, tm.onMain("a"))
}
