package merge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

var asFeature = api.TaskFields{Feature: api.Set(true)}

func after(keys ...string) api.TaskFields { return api.TaskFields{DependsOn: api.Set(keys)} }

// part adds a task under another, after the tasks that keys name.
func (tm *team) part(parent string, keys ...string) string {
	tm.t.Helper()
	fields := after(keys...)
	fields.Parent = api.Set(parent)
	return tm.Todo("WEB", "Part", fields).Key
}

// build does a part under a policy with no checks, and returns it once it has merged.
func (tm *team) build(key string, written files) api.TaskDetail {
	tm.t.Helper()
	run := tm.take(key)
	tm.submit(run, tm.work.Commit(written))
	return tm.WaitStatus(key, api.StatusDone)
}

// resolver returns the subtask that the tracker adds for a conflict.
func (tm *team) resolver(feature string) string {
	tm.t.Helper()
	byTracker := func(child api.Task) bool { return child.CreatedBy == "" && !child.Status.Closed() }
	children := tm.WaitTask(feature, func(task api.TaskDetail) bool { return slices.ContainsFunc(task.Children, byTracker) }).Children
	return children[slices.IndexFunc(children, byTracker)].Key
}

func (tm *team) tree(branch string) string {
	return tm.work.Git("rev-parse", tm.work.Start(branch)+"^{tree}")
}

func TestAFeatureIsBuiltAndUndone(t *testing.T) { t.Parallel(); featureStory(t, onPlainGit) }

func featureStory(t *testing.T, on setting) {
	tm := on(t, api.PolicyPatch{Merge: api.Set(api.MergeSquash)})
	feature := tm.Todo("WEB", "Search", asFeature).Key
	first := tm.part(feature)
	second := tm.part(feature, first)
	outside := tm.Todo("WEB", "Announce", after(first)).Key
	main := tm.work.Start("main")

	built := tm.build(first, files{"one": "1\n", "README.md": "feature\n"})
	require.Equal(t, "teamboard/"+feature, built.MR.BaseBranch)
	require.Equal(t, tm.work.Branches()[built.MR.BaseBranch], built.MR.MergeCommit)
	require.Equal(t, main, tm.work.Branches()["main"])
	require.Equal(t, []string{first}, tm.Task(outside).DependsOn)
	require.Equal(t, feature, tm.Task(outside).WaitingFor[0].Task)

	main = tm.pushByHand("main", files{"README.md": "by hand\n"})
	before := tm.tree("main")
	run := tm.take(second)
	require.Equal(t, "1\n", tm.work.Read("one"))
	require.Equal(t, []string{"teamboard/" + feature, "main"}, []string{run.Git.BaseBranch, run.Git.Trunk})
	tm.submit(run, tm.work.Commit(files{"two": "2\n"}))
	tm.WaitStatus(second, api.StatusDone)

	resolver := tm.resolver(feature)
	run = tm.take(resolver)
	require.Equal(t, []string{"README.md"}, run.Git.Conflicts)
	_, err := tm.work.Try("merge", "origin/"+run.Git.BaseBranch)
	require.Error(t, err)
	tm.submit(run, tm.work.Commit(files{"README.md": "both\n"}))
	tm.waitFor(feature, "a person's review")
	require.Len(t, st.Do(t, tm.Owner, api.InboxList, api.InboxListInput{}).Items, 1)
	require.Len(t, st.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: feature}).Changed(), 3)

	tm.judge(feature, api.Reject)
	run = tm.take(feature)
	fix := st.Do(t, tm.coder, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Fix", TaskFields: api.TaskFields{Parent: api.Set(feature)}}).Key
	require.Equal(t, api.StatusTodo, tm.submit(run, tm.work.Commit(files{"plan": "fix two\n"})).Status)
	tm.build(fix, files{"two": "two\n"})
	require.Contains(t, tm.waitFor(feature, "a person's review").Result, fix+": Fix")
	require.Equal(t, main, tm.work.Branches()["main"])

	tm.judge(feature, api.Approve)
	landed := tm.WaitStatus(feature, api.StatusDone)
	require.Equal(t, landed.MR.MergeCommit, tm.work.Start("main"))
	require.Equal(t, main, tm.work.Git("rev-parse", "HEAD^@"))
	require.Equal(t, "both\n1\ntwo\nfix two\n", tm.work.Read("README.md")+tm.work.Read("one")+tm.work.Read("two")+tm.work.Read("plan"))
	require.Empty(t, tm.Waits(outside))

	undoing := st.Do(t, tm.Owner, api.TaskRevert, api.TaskRevertInput{Task: feature, Reason: "Too slow", Reopen: true})
	require.Equal(t, feature, undoing.Reverts)
	tm.WaitStatus(undoing.Key, api.StatusDone)
	require.Equal(t, before, tm.tree("main"))
	again := tm.Task(feature)
	require.Equal(t, []any{api.StatusTodo, undoing.Key}, []any{again.Status, again.RevertedBy})
	require.Contains(t, lastReview(again).Comment, "Too slow")
	require.Empty(t, again.EarlierParts)

	// What was reverted is back on the branch, so the mended feature lands whole.
	run = tm.take(feature)
	require.Equal(t, "1\n", tm.work.Read("one"))
	faster := st.Do(t, tm.coder, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Faster", TaskFields: api.TaskFields{Parent: api.Set(feature)}}).Key
	tm.Submit(tm.coder, *run)
	tm.build(faster, files{"fast": "yes\n"})
	require.Equal(t, "- "+first+": Part\n- "+second+": Part\n- "+fix+": Fix\n- "+faster+": Faster", tm.waitFor(feature, "a person's review").Result)
	require.Equal(t, before, tm.tree("main"))
	tm.judge(feature, api.Approve)
	tm.WaitStatus(feature, api.StatusDone)
	require.True(t, tm.onMain("one") && tm.onMain("two") && tm.onMain("fast"))
	tm.until("the branches go", func() bool { return len(tm.work.Branches()) == 1 })
}

func TestAFeatureIsKeptCurrentAndTestedWhole(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, withTest)
	feature := tm.Todo("WEB", "Search", api.TaskFields{Feature: api.Set(true), Acceptance: api.Set("It finds")}).Key
	first := tm.part(feature)
	tm.submit(tm.take(first), tm.work.Commit(files{"a": "a"}))
	tm.check()
	head := tm.WaitTask(feature, func(task api.TaskDetail) bool { return task.MR != nil }).MR.Head

	tm.pushByHand("main", files{"b": "b"})
	st.Do(t, tm.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: feature, Title: "Find"}) // any change starts a pass
	tm.waitNewHead(feature, head)
	run := tm.take(feature)
	require.Equal(t, "ab", tm.work.Read("a")+tm.work.Read("b"))
	require.Equal(t, api.StatusInReview, tm.Submit(tm.coder, *run).Status)
	tm.check()
	require.Contains(t, lastReview(tm.WaitStatus(feature, api.StatusRejected)).Comment, "a and b clash")
	require.False(t, tm.onMain("a"))
}

func TestAConflictThatASubtaskDoesNotResolveReturnsTheFeature(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	feature := tm.Todo("WEB", "Search", asFeature).Key
	tm.build(tm.part(feature), files{"README.md": "feature\n"})
	tm.pushByHand("main", files{"README.md": "by hand\n"})
	tm.judge(feature, api.Approve)

	resolver := tm.resolver(feature)
	require.Equal(t, api.StatusTodo, tm.Task(feature).Status)
	tm.Submit(tm.coder, *tm.take(resolver))
	returned := tm.WaitStatus(feature, api.StatusRejected)
	require.Contains(t, lastReview(returned).Comment, "conflicts with main")
	require.Len(t, returned.Children, 2)
}

func TestAConflictMayBeResolvedByKeepingTheFeaturesSide(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	feature := tm.Todo("WEB", "Search", asFeature).Key
	run := tm.take(tm.part(feature))
	head := tm.work.Commit(files{"README.md": "feature\n"})
	tm.submit(run, head)
	tm.WaitStatus(feature, api.StatusInReview)
	tm.pushByHand("main", files{"README.md": "by hand\n"})
	tm.judge(feature, api.Approve)

	run = tm.take(tm.resolver(feature))
	tm.work.Git("merge", "--strategy", "ours", "origin/main")
	tm.submit(run, "")
	tm.waitFor(feature, "a person's review")
	tm.judge(feature, api.Approve)
	tm.WaitStatus(feature, api.StatusDone)
	tm.work.Start("main")
	require.Equal(t, "feature\n", tm.work.Read("README.md"))
}

func TestACancelledFeatureKeepsItsBranchAndLeavesTheBase(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	feature := tm.Todo("WEB", "Search", asFeature).Key
	first, second := tm.part(feature), tm.part(feature)
	outside := tm.Todo("WEB", "Announce", after(first)).Key
	tm.build(first, files{"one": "1"})
	st.Do(t, tm.Owner, api.TaskMove, api.TaskMoveInput{Task: feature, Status: api.StatusCancelled})
	require.Equal(t, api.StatusCancelled, tm.Task(second).Status)
	require.False(t, tm.onMain("one"))
	st.Refused(t, api.CodeConflict, tm.Owner, api.TaskRevert, api.TaskRevertInput{Task: first, Reason: "No"})

	st.Do(t, tm.Owner, api.AskAnswer, api.AskAnswerInput{Ask: tm.OpenAsks()[0].ID, Answer: "continue"})
	require.Empty(t, tm.Waits(outside))

	for _, key := range []string{feature, second} {
		st.Do(t, tm.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: api.StatusTodo})
	}
	tm.build(second, files{"two": "2"})
	tm.judge(tm.WaitStatus(feature, api.StatusInReview).Key, api.Approve)
	tm.WaitStatus(feature, api.StatusDone)
	require.True(t, tm.onMain("one") && tm.onMain("two"))
}

func TestAPartThatLeavesItsFeatureNeedsTheFullPolicy(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, withTest)
	feature := tm.Todo("WEB", "Search", asFeature).Key
	part := tm.part(feature)
	tm.submit(tm.take(part), tm.work.Commit(files{"one": "1"}))
	manager := tm.Member("manager", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	unframe := api.TaskUpdateInput{Task: feature, TaskFields: api.TaskFields{Feature: api.Set(false)}}
	st.Refused(t, api.CodeForbidden, manager, api.TaskUpdate, unframe)
	st.Refused(t, api.CodeForbidden, manager, api.TaskUpdate, api.TaskUpdateInput{Task: part, TaskFields: api.TaskFields{Parent: api.Clear[string]()}})

	st.Do(t, tm.Owner, api.TaskUpdate, unframe)
	tm.check()
	require.Equal(t, "main", tm.waitFor(part, "a person's review").MR.BaseBranch)
	tm.judge(part, api.Approve)
	tm.WaitStatus(part, api.StatusDone)
	require.True(t, tm.onMain("one"))
}

func TestAFeatureThatIsMergedByHandHasPartsNoMore(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"--no-ff", "--squash"} {
		tm := onPlainGit(t, api.PolicyPatch{})
		feature := tm.Todo("WEB", "Search", asFeature).Key
		first, second := tm.part(feature), tm.part(feature)
		tm.build(first, files{"one": "1"})
		tm.work.Start("main")
		tm.work.Git("merge", how, "--no-commit", "origin/teamboard/"+feature)
		merge := tm.work.Commit(nil)
		tm.work.Push("main")
		st.Do(t, tm.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: feature, Title: "Find"})
		landed := tm.WaitTask(feature, func(task api.TaskDetail) bool { return task.MR.State == api.MRMerged })
		require.Equal(t, merge, landed.MR.MergeCommit, how)

		require.Equal(t, "main", tm.submit(tm.take(second), tm.work.Commit(files{"two": "2"})).MR.BaseBranch, how)
		require.Equal(t, []api.WaitCode{api.WaitHumanReview}, tm.Waits(second), how)
	}
}

func TestAFeaturesHolderCannotDropItsParts(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	feature := tm.Todo("WEB", "Search", api.TaskFields{Feature: api.Set(true), Acceptance: api.Set("It finds")}).Key
	tm.build(tm.part(feature), files{"one": "1"})
	run := tm.take(feature)
	tm.work.Start("main")
	head := tm.work.Commit(files{"own": "own"})
	tm.submit(run, head)
	joined := tm.waitNewHead(feature, head).MR.Head
	tm.work.Fetch()
	require.True(t, tm.holds(joined, "one") && tm.holds(joined, "own"))
}

func TestACommandInAFeatureRunsOnlyOnApprovedCode(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	feature := tm.Todo("WEB", "Search", asFeature).Key
	part := tm.part(feature)
	command := func(keys ...string) string {
		fields := after(keys...)
		fields.Parent, fields.Command = api.Set(feature), api.Set(api.Command{Name: "test"})
		return tm.Todo("WEB", "Run", fields).Key
	}
	backup, deploy := command(), command(part)
	announce := tm.part(feature, deploy)
	tm.build(part, files{"one": "1"})
	require.Equal(t, "landing", tm.Task(deploy).WaitingFor[0].Subject)

	run := tm.Take(tm.checker, backup)
	require.Equal(t, []string{"main", "main"}, []string{run.Git.Start, run.Git.BaseBranch})
	tm.Submit(tm.checker, run)
	tm.Judge(backup, api.Approve)
	tm.judge(tm.WaitStatus(feature, api.StatusInReview).Key, api.Approve)
	tm.WaitTask(deploy, func(task api.TaskDetail) bool { return len(task.WaitingFor) == 0 })
	require.True(t, tm.onMain("one"))

	for key, member := range []st.Member{tm.checker, tm.coder} {
		key := []string{deploy, announce}[key]
		tm.Submit(member, tm.Take(member, key))
		tm.Judge(key, api.Approve)
	}
	require.Equal(t, api.StatusDone, tm.Task(feature).Status)
}

func TestARevertNeedsNoModelButTheChecks(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{HumanApprovals: api.Set(0)})
	before := tm.tree("main")
	key := tm.change(files{"one": "1"})
	tm.WaitStatus(key, api.StatusDone)
	st.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{
		Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(1), AgentApprovals: api.Set(1), Checks: withTest.Checks})}})
	revert := api.TaskRevertInput{Task: key, Reason: "Broken"}
	manager := tm.Member("manager", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	st.Refused(t, api.CodeForbidden, manager, api.TaskRevert, revert)

	undoing := st.Do(t, tm.Owner, api.TaskRevert, revert)
	require.Equal(t, api.WaitCheck, undoing.WaitingFor[0].Code)
	require.Contains(t, st.Refused(t, api.CodeConflict, tm.Owner, api.TaskRevert, revert).Detail, undoing.Key)
	st.Refused(t, api.CodeConflict, tm.Owner, api.TaskRevert, api.TaskRevertInput{Task: undoing.Key, Reason: "Not merged"})
	st.Refused(t, api.CodeForbidden, manager, api.TaskMove, api.TaskMoveInput{Task: undoing.Key, Status: api.StatusCancelled})
	tm.check()
	tm.WaitStatus(undoing.Key, api.StatusDone)
	require.Equal(t, before, tm.tree("main"))
	require.Contains(t, st.Refused(t, api.CodeConflict, tm.Owner, api.TaskRevert, revert).Detail, "nothing to revert")

	// What somebody pushes to the branch of a revert is no longer the tracker's work.
	redoing := st.Do(t, tm.Owner, api.TaskRevert, api.TaskRevertInput{Task: undoing.Key, Reason: "It was fine"})
	tm.pushByHand(tm.published(redoing.Key).MR.Branch, files{"extra": "unreviewed"})
	tm.check()
	tm.waitNewHead(redoing.Key, redoing.MR.Head)
	tm.check()
	require.Contains(t, tm.Waits(redoing.Key), api.WaitAgentReview)
}

func TestARevertThatConflictsIsWorkForAnAgent(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{HumanApprovals: api.Set(0)})
	merged := tm.WaitStatus(tm.change(files{"one": "1\n"}), api.StatusDone)
	tm.pushByHand("main", files{"one": "built on\n"})
	undoing := st.Do(t, tm.Owner, api.TaskRevert, api.TaskRevertInput{Task: merged.Key, Reason: "Broken"})
	require.Equal(t, api.StatusTodo, undoing.Status)
	require.Nil(t, undoing.MR)
	require.True(t, strings.HasPrefix(*undoing.Description, "Broken") && strings.Contains(*undoing.Description, merged.MR.MergeCommit))
	tm.WaitEvent(func(e api.Event) bool {
		return e.Task == merged.Key && e.Data.Task != nil && e.Data.Task.RevertedBy == undoing.Key
	})

	// A model may route and do the work, but it cannot keep the change in by putting the revert aside.
	manager := tm.Member("manager", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	for _, status := range []api.Status{api.StatusBacklog, api.StatusCancelled} {
		st.Refused(t, api.CodeForbidden, manager, api.TaskMove, api.TaskMoveInput{Task: undoing.Key, Status: status})
	}
	other := tm.Todo("WEB", "Other", api.TaskFields{}).Key
	for _, fields := range []api.TaskFields{{Description: api.Set("Do nothing")}, {Parent: api.Set(other)}, {DependsOn: api.Set([]string{other})}} {
		st.Refused(t, api.CodeForbidden, manager, api.TaskUpdate, api.TaskUpdateInput{Task: undoing.Key, TaskFields: fields})
	}
	st.Do(t, manager, api.TaskAssign, api.TaskAssignInput{Task: undoing.Key, Assignee: api.Set("manager")})
	tm.Take(manager, undoing.Key)
}

func TestAPartIsRevertedInsideItsFeature(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	feature := tm.Todo("WEB", "Search", asFeature).Key
	first, second := tm.part(feature), tm.part(feature)
	tm.build(first, files{"one": "1"})
	tm.build(second, files{"two": "2"})
	undoing := st.Do(t, tm.Owner, api.TaskRevert, api.TaskRevertInput{Task: first, Reason: "Not this"})
	require.Equal(t, feature, undoing.Parent)
	tm.WaitStatus(undoing.Key, api.StatusDone)
	tm.waitFor(feature, "a person's review")
	changed := st.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: feature}).Changed()
	require.Equal(t, []api.DiffFile{{Path: "two", Status: api.FileAdded, Added: 1}}, changed)
}

func TestAFeaturesResultNamesWhatItsChangeHolds(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	move := func(key string, statuses ...api.Status) {
		for _, status := range statuses {
			st.Do(t, tm.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: status})
		}
	}
	feature := tm.Todo("WEB", "Search", asFeature).Key
	dropped, kept := tm.part(feature), tm.part(feature)
	tm.build(dropped, files{"one": "1"})
	move(dropped, api.StatusTodo, api.StatusCancelled)
	tm.build(kept, files{"two": "2"})
	require.Equal(t, "- "+dropped+": Part (cancelled after its code had merged)\n- "+kept+": Part", tm.waitFor(feature, "a person's review").Result)
	tm.judge(feature, api.Approve)
	tm.WaitStatus(feature, api.StatusDone)

	move(feature, api.StatusTodo)
	more := tm.part(feature)
	tm.build(more, files{"three": "3"})
	again := tm.waitFor(feature, "a person's review")
	require.Equal(t, []any{"- " + more + ": Part", []string{kept}}, []any{again.Result, again.EarlierParts})
}

func TestAReplyInAPartsThreadReadsThatPartsCode(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{Merge: api.Set(api.MergeSquash)})
	feature := tm.Todo("WEB", "Search", asFeature).Key
	first, second := tm.part(feature), tm.part(feature)
	read := func() string {
		st.Do(t, tm.Owner, api.ChatSend, api.ChatSendInput{Task: first, Text: "Why so?"})
		run := st.Do(t, tm.coder, api.ChatTake, api.ChatTakeInput{}).Run
		st.Do(t, tm.coder, api.RunEnd, api.RunEndInput{RunWrite: api.RunWrite{Run: run.ID}, EndReason: api.EndCompleted})
		return run.Git.Head
	}
	built := tm.build(first, files{"one": "1"})
	tm.build(second, files{"one": "2"})
	require.Equal(t, built.MR.MergeCommit, read())
	tm.judge(tm.WaitStatus(feature, api.StatusInReview).Key, api.Approve)
	landed := tm.WaitStatus(feature, api.StatusDone)
	require.Equal(t, landed.MR.MergeCommit, read())
}
