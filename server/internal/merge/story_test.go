package merge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

func TestStoriesOnPlainGit(t *testing.T) { tellStories(t, onPlainGit) }

// tellStories runs what must hold on every forge.
func tellStories(t *testing.T, on setting) {
	t.Parallel()
	for name, story := range map[string]func(*testing.T, setting){
		"approved work merges":                   approvedWorkMerges,
		"a push after approval needs another":    pushAfterApproval,
		"two changes fail together":              twoChangesFailTogether,
		"two changes conflict, and are squashed": twoChangesConflict,
		"the base is rewritten":                  baseIsRewritten,
		"the base is renamed":                    baseIsRenamed,
		"a merge leaves the change out":          changeIsLeftOutOfAMerge,
		"links stay whole":                       linksStayWhole,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(t, on)
		})
	}
}

func approvedWorkMerges(t *testing.T, on setting) {
	tm := on(t, api.PolicyPatch{})
	base := tm.work.Start("main")
	key := tm.change(files{"a": "первый\n"})
	head := tm.published(key).MR.Head
	unmerged := tm.work.Commit(files{"draft": "never submitted"})
	tm.work.Push("teamboard/runs/" + key + "/other")
	diff := servertest.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key})
	require.Equal(t, []string{base, head}, []string{diff.Base, diff.Head})
	require.Contains(t, diff.Diff, "+первый")

	tm.judge(key, api.Approve)
	require.Equal(t, api.MRMerged, tm.WaitStatus(key, api.StatusDone).MR.State)
	require.Equal(t, base+" "+head, tm.work.Git("log", "-1", "--format=%P", tm.work.Start("main")))
	require.Len(t, tm.Events(api.EventMRMerged), 1)
	tm.until("merged branches go", func() bool { return len(tm.work.Branches()) == 2 })
	require.Equal(t, unmerged, tm.work.Branches()["teamboard/runs/"+key+"/other"])
	require.Equal(t, diff, servertest.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key}))
}

func pushAfterApproval(t *testing.T, on setting) {
	tm := on(t, withTest)
	key := tm.change(files{"a": "a"})
	approved := tm.published(key)
	tm.judge(key, api.Approve)
	run := servertest.Do(t, tm.checker, api.TaskTake, api.TaskTakeInput{Kinds: []api.RunKind{api.RunCheck}}).Run
	pushed := tm.pushByHand(approved.MR.Branch, files{"extra": "unreviewed"})
	// Where a webhook has told of the push already, the run has ended.
	_, _ = api.CheckReport.Call(t.Context(), tm.checker, api.CheckReportInput{RunWrite: api.RunWrite{Run: run.ID}, State: api.CheckPass})

	task := tm.waitNewHead(key, approved.MR.Head)
	require.Equal(t, pushed, task.MR.Head)
	require.NotEqual(t, approved.Revision, task.Revision)
	require.Equal(t, pushed, tm.check().Git.Head)
	require.Equal(t, api.WaitHumanReview, tm.Task(key).WaitingFor[0].Code)
	require.False(t, tm.onMain("a"))

	tm.judge(key, api.Approve)
	tm.WaitStatus(key, api.StatusDone)
	require.True(t, tm.onMain("extra"))
}

func twoChangesFailTogether(t *testing.T, on setting) {
	tm := on(t, withTest)
	first, second, third := tm.change(files{"a": "a"}), tm.change(files{"b": "b"}), tm.change(files{"c": "c"})
	for range 3 {
		tm.check()
	}
	revision := tm.published(third).Revision
	for _, key := range []string{first, second, third} {
		tm.judge(key, api.Approve)
	}
	tm.WaitStatus(first, api.StatusDone)
	require.Equal(t, second, tm.check().Task)
	require.Equal(t, api.StatusRejected, tm.Task(second).Status)
	tested := tm.check().Git.Head

	require.Equal(t, revision, tm.WaitStatus(third, api.StatusDone).Revision, "a clean update keeps the approval")
	require.Empty(t, tm.work.Git("diff", tested, tm.work.Start("main")), "what merged is what was tested")
	require.True(t, tm.onMain("a"))
	require.False(t, tm.onMain("b"))
}

func twoChangesConflict(t *testing.T, on setting) {
	tm := on(t, api.PolicyPatch{Merge: api.Set(api.MergeSquash)})
	first, second := tm.change(files{"общий.txt": "one\n"}), tm.change(files{"общий.txt": "two\n"})
	tm.published(second)
	tm.judge(first, api.Approve)
	tm.WaitStatus(first, api.StatusDone)
	require.Contains(t, lastReview(tm.WaitStatus(second, api.StatusRejected)).Comment, "общий.txt")

	run := tm.take(second)
	require.Equal(t, []string{"общий.txt"}, run.Git.Conflicts)
	_, err := tm.work.Try("merge", "origin/main")
	require.Error(t, err)
	task := tm.submit(run, tm.work.Commit(files{"общий.txt": "one\ntwo\n"}))
	require.Equal(t, api.WaitHumanReview, task.WaitingFor[0].Code)
	tm.judge(second, api.Approve)
	tm.WaitStatus(second, api.StatusDone)

	tm.work.Start("main")
	require.Equal(t, "one\ntwo\n", tm.work.Read("общий.txt"))
	subjects := strings.Split(tm.work.Git("log", "--format=%s"), "\n")
	require.Len(t, subjects, 3)
	require.Equal(t, []string{second + ": Change files", first + ": Change files"}, subjects[:2])
	tm.until("squashed branches go", func() bool { return len(tm.work.Branches()) == 1 })
}
