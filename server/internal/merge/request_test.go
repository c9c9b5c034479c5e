package merge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/servertest"
)

func TestAProjectIsRefusedARepositoryThatCannotWork(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	bare, _ := gittest.Seeded(t)
	for repo, field := range map[api.RepoPatch]string{
		{URL: "--upload-pack=true"}:                        "repo.url",
		{URL: "ext::true"}:                                 "repo.url",
		{URL: "https://bot:s3cret@127.0.0.1/web.git"}:      "repo.url",
		{URL: t.TempDir()}:                                 "repo.url",
		{URL: bare.Path, Forge: api.ForgeGitea}:            "repo.url",
		{URL: bare.Path, BaseBranch: "--force"}:            "repo.base_branch",
		{URL: bare.Path, BaseBranch: "absent"}:             "repo.base_branch",
		{URL: bare.Path, BaseBranch: "teamboard/WEB-1000"}: "repo.base_branch",
	} {
		problem := servertest.Refused(t, api.CodeInvalid, s.Owner, api.ProjectCreate,
			api.ProjectCreateInput{Key: "WEB", Name: "Web", ProjectFields: api.ProjectFields{Repo: api.Set(repo)}})
		require.Equal(t, field, problem.Field, repo)
		require.NotContains(t, problem.Detail, "s3cret")
	}
	require.Empty(t, s.Events(api.EventProjectUpdated))
	require.False(t, servertest.Do(t, s.Owner, api.ForgeGet, api.Empty{}).Configured)
}

func TestAnEmptyRepositoryTakesItsFirstChange(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, gittest.Work(t, gittest.Bare(t).Path), api.PolicyPatch{HumanApprovals: api.Set(0)})
	report := servertest.Do(t, tm.Owner, api.RepoCheck, api.ProjectInput{Project: "web"})
	require.Equal(t, api.Repo{URL: tm.work.URL, BaseBranch: "main", Forge: api.ForgeGit}, report.Repo)
	require.Empty(t, report.Missing)
	tm.WaitStatus(tm.change(files{"a": "a"}), api.StatusDone)
	require.True(t, tm.onMain("a"))
}

func TestASubmissionMustNameACommitOnItsBranch(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	run := tm.take(tm.Todo("WEB", "Change files", api.TaskFields{}).Key)
	head := tm.work.Commit(files{"a": "a"})
	tm.work.Push("mine")
	elsewhere := tm.work.Commit(files{"b": "b"})
	tm.work.Push("other")
	tm.work.Git("checkout", "--orphan", "unrelated")
	unrelated := tm.work.Commit(nil)
	tm.work.Push("unrelated")
	for _, bad := range [][2]string{
		{"absent", head}, {"--all", head}, {"main", tm.work.Branches()["main"]}, {"mine", elsewhere}, {"mine", "--all"},
		{"mine", "mine"}, {"mine", strings.Repeat("a", 40)}, {"unrelated", unrelated},
	} {
		servertest.Refused(t, api.CodeInvalid, tm.coder, api.TaskSubmit, submission(run, bad[0], bad[1]))
	}
	task := servertest.Do(t, tm.coder, api.TaskSubmit, submission(run, "mine", head[:10]))
	require.Equal(t, head, task.MR.Head)
	tm.judge(task.Key, api.Approve)
	tm.until("the task's branch goes", func() bool {
		return tm.Task(task.Key).Status == api.StatusDone && tm.work.Branches()[task.MR.Branch] == ""
	})
	require.Equal(t, head, tm.work.Branches()["mine"], "a branch that is not the tracker's stays")
}

func TestCommitsThatChangeNothingOpenNoMergeRequest(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	key := tm.change(nil)
	require.Nil(t, tm.Task(key).MR)
	servertest.Refused(t, api.CodeNotFound, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key})
	tm.judge(key, api.Approve)
	require.Equal(t, api.StatusDone, tm.Task(key).Status)
}

func TestDiffSinceShowsOnlyTheRework(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{Merge: api.Set(api.MergeSquash)})
	key := tm.change(files{"a": "first draft\n"})
	first := tm.published(key).Revision
	tm.judge(key, api.Reject)
	tm.pushByHand("main", files{"other": "someone else's\n"})
	run := tm.take(key)
	tm.work.Git("merge", "origin/main")
	tm.submit(run, tm.work.Commit(files{"b": "rework\n"}))

	since := servertest.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key, Since: first}).Diff
	require.Contains(t, since, "+rework")
	require.Equal(t, 1, strings.Count(since, "diff --git"))
	servertest.Refused(t, api.CodeInvalid, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key, Since: "unknown"})

	whole := servertest.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key}).Diff
	tm.judge(key, api.Approve)
	tm.until("the squashed branches go", func() bool { return len(tm.work.Branches()) == 1 })
	tm.Stop()
	require.NoError(t, os.RemoveAll(filepath.Join(tm.Config.DataDir, "mirrors")))
	tm.Restart()
	require.Equal(t, whole, servertest.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key}).Diff, "the mirror is only a cache")
}

func TestMergeRequestsAreListedByStateAndHiddenByProject(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	first, second, third := tm.change(files{"a": "a"}), tm.change(files{"b": "b"}), tm.change(files{"c": "c"})
	tm.published(second)
	servertest.Do(t, tm.Owner, api.TaskMove, api.TaskMoveInput{Task: second, Status: api.StatusCancelled})
	page := servertest.Do(t, tm.Owner, api.MRList, api.MRListInput{Project: "web", State: api.MROpen, Page: api.Page{Limit: 1}})
	require.Equal(t, third, page.Items[0].Task)
	page = servertest.Do(t, tm.Owner, api.MRList, api.MRListInput{State: api.MROpen, Page: api.Page{Cursor: page.NextCursor}})
	require.Equal(t, []api.MR{*tm.Task(first).MR}, page.Items)
	require.Contains(t, tm.work.Branches(), "teamboard/"+second, "cancelled work stays")

	tm.Project("OPS", api.ProjectFields{})
	outsider := tm.Member("outsider", api.KindAgent, api.MemberFields{Projects: api.Set([]string{"OPS"})})
	require.Empty(t, servertest.Do(t, outsider, api.MRList, api.MRListInput{}).Items)
	servertest.Refused(t, api.CodeNotFound, outsider, api.MRDiff, api.MRDiffInput{Task: first})
}

func TestAMergeByHandClosesTheTaskWhichCanBeWorkedOnAgain(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(quickly))
	key := tm.change(files{"a": "a"})
	tm.work.Push("main")
	require.Equal(t, api.MRMerged, tm.WaitStatus(key, api.StatusDone).MR.State)

	servertest.Do(t, tm.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: api.StatusTodo})
	run := tm.take(key)
	tm.submit(run, tm.work.Commit(files{"c": "c"}))
	tm.judge(key, api.Approve)
	tm.WaitStatus(key, api.StatusDone)
	require.True(t, tm.onMain("c"))
}

func TestCommitsPushedByHandDuringReworkAreKept(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	key := tm.change(files{"a": "a"})
	submitted := tm.published(key).MR
	tm.judge(key, api.Reject)
	run := tm.take(key)
	byHand := tm.pushByHand(submitted.Branch, files{"mine": "by hand"})
	tm.work.Git("checkout", submitted.Head)
	tm.submit(run, tm.work.Commit(files{"a": "better"}))
	kept := tm.waitNotice("commits_kept").Data.Args["branch"]
	tm.published(key)
	require.Equal(t, byHand, tm.work.Branches()[kept])
}

func TestABranchResetToTheBaseIsRestoredRatherThanTakenForMerged(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(quickly))
	submitted := tm.published(tm.change(files{"a": "a"}))
	tm.work.Start("main")
	tm.work.Push(submitted.MR.Branch)
	tm.published(submitted.Key)
	task := tm.Task(submitted.Key)
	require.Equal(t, api.StatusInReview, task.Status)
	require.Equal(t, submitted.Revision, task.Revision)
}

func TestCIOnAPlainRemoteCallsAPerson(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{CI: api.Set(true), HumanApprovals: api.Set(0)})
	key := tm.change(files{"a": "a"})
	tm.waitFor(key, "reports no CI")
	require.Len(t, tm.Events(api.EventAskCreated), 1)
	require.False(t, tm.onMain("a"))
}

func TestWorkThatHasVanishedReturnsToItsAuthor(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	key := tm.change(files{"a": "a"})
	tm.published(key)
	tm.Stop()
	tm.work.Git("push", "--prune", tm.work.URL, "refs/none/*:refs/heads/teamboard/*")
	require.NoError(t, os.RemoveAll(filepath.Join(tm.Config.DataDir, "mirrors")))
	tm.Restart()
	require.Contains(t, lastReview(tm.WaitStatus(key, api.StatusRejected)).Comment, "no longer in the repository")
	require.Equal(t, "main", tm.take(key).Git.Start)
}
