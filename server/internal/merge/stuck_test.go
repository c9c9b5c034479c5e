package merge_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/servertest"
)

// waitStuck returns the one Ask, once the inbox and the digest have it for the task.
func (tm *team) waitStuck(key, code string) api.Ask {
	tm.t.Helper()
	tm.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAskCreated && e.Data.Ask.Code == code })
	inbox := servertest.Do(tm.t, tm.Owner, api.InboxList, api.InboxListInput{}).Items
	require.Equal(tm.t, api.InboxStuck, inbox[0].Kind)
	require.Equal(tm.t, []string{key}, inbox[0].Ask.Tasks)
	require.Equal(tm.t, key, servertest.Do(tm.t, tm.Owner, api.BoardDigest, api.BoardDigestInput{}).Stuck.Items[0].Task)
	return *inbox[0].Ask
}

func TestARefusedMergeCallsAPersonOnceUntilItIsMergedByHand(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, withTest, pollEvery(quickly))
	hook := tm.hook("update", `if [ "$1" = refs/heads/main ] && git cat-file -e "$3:a" 2>/dev/null; then
		printf x >>refusals; echo "protected, request $$ $(cat refusals)"; exit 1; fi`)
	awaitRefusals := func() {
		count := func() int {
			marks, _ := os.ReadFile(filepath.Join(tm.work.URL, "refusals"))
			return len(marks)
		}
		before := count()
		tm.until("it is tried again", func() bool { return count() > before+3 })
	}
	key := tm.change(files{"a": "a"})
	tm.check()
	tm.judge(key, api.Approve)
	stuck := tm.waitStuck(key, "merge_refused")
	require.Contains(t, stuck.Text, "protected")
	events := len(tm.Events())
	awaitRefusals()
	require.Len(t, tm.Events(), events)

	servertest.Do(t, tm.Owner, api.AskAnswer, api.AskAnswerInput{Ask: stuck.ID, Answer: "Later"})
	tm.pushByHand("main", files{"c": "c"})
	tm.check()
	awaitRefusals()
	require.Equal(t, stuck.ID, tm.OpenAsks()[0].ID, "neither words nor an update end it")
	require.Len(t, tm.Events(api.EventAskCreated), 1)

	tm.Stop()
	require.NoError(t, os.Remove(hook))
	byHand := tm.pushByHand("main", files{"a": "a"})
	tm.Restart()
	require.Equal(t, api.MRMerged, tm.WaitStatus(key, api.StatusDone).MR.State)
	require.Empty(t, tm.OpenAsks())
	require.Equal(t, byHand, tm.work.Branches()["main"])
}

func TestABaseThatIsGoneCallsAPersonUntilAnotherIsNamed(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(quickly))
	key := tm.change(files{"a": "a"})
	tm.published(key)
	tm.work.Git("--git-dir", tm.work.URL, "branch", "--move", "main", "trunk")
	require.Contains(t, tm.waitStuck(key, "repository_stuck").Text, "main is gone")
	require.Equal(t, []api.WaitCode{api.WaitHumanReview, api.WaitMerge}, tm.Waits(key))

	update := func(repo api.RepoPatch) api.ProjectUpdateInput {
		return api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Repo: api.Set(repo)}}
	}
	other, _ := gittest.Seeded(t)
	servertest.Refused(t, api.CodeConflict, tm.Owner, api.ProjectUpdate, update(api.RepoPatch{URL: other.Path}))
	servertest.Do(t, tm.Owner, api.ProjectUpdate, update(api.RepoPatch{BaseBranch: "trunk"}))
	tm.WaitTask(key, func(task api.TaskDetail) bool { return len(task.WaitingFor) == 1 })
	require.Empty(t, tm.OpenAsks())
}

func TestASubmissionToAHungHostIsKeptAndSaysSo(t *testing.T) {
	t.Parallel()
	host := newGitHost(t)
	work := host.add(t, "web")
	path := work.URL
	work.URL = host.URL + "/web"
	tm := newTeam(t, work, api.PolicyPatch{HumanApprovals: api.Set(0)})
	work.URL = path
	run := tm.take(tm.Todo("WEB", "Change files", api.TaskFields{}).Key)
	head := work.Commit(files{"a": "a"})
	host.hung.Lock()
	resume := sync.OnceFunc(host.hung.Unlock)
	defer resume()

	task := tm.submit(run, head)
	require.Equal(t, api.StatusInReview, task.Status)
	require.Equal(t, "Wrote the files", task.Result)
	require.Len(t, task.WaitingFor, 1)
	require.Contains(t, task.WaitingFor[0].Text, "does not answer")
	servertest.Refused(t, api.CodeConflict, tm.Owner, api.TaskReview, api.TaskReviewInput{Task: task.Key, Revision: task.Revision, Verdict: api.Approve})
	servertest.Refused(t, api.CodeNotFound, tm.Owner, api.MRDiff, api.MRDiffInput{Task: task.Key})

	resume()
	require.Equal(t, head, tm.WaitStatus(task.Key, api.StatusDone).MR.Head)
	require.True(t, tm.onMain("a"))
}

func TestASubmissionThatWasTakenUnreadIsJudgedWhenTheRepositoryIsBack(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, withTest)
	runs := map[string]*api.Run{}
	for _, name := range []string{"sound", "unpushed", "cancelled"} {
		runs[name] = tm.take(tm.Todo("WEB", name, api.TaskFields{}).Key)
		if tm.work.Commit(files{name: "x"}); name != "unpushed" {
			tm.work.Push(runs[name].Git.Branch)
		}
	}
	require.NoError(t, os.Rename(tm.work.URL, tm.work.URL+".away"))
	for _, run := range runs {
		servertest.Do(t, tm.coder, api.TaskSubmit, submission(run, run.Git.Branch, ""))
		tm.waitFor(run.Task, "does not appear to be a git repository")
	}
	require.Nil(t, servertest.Do(t, tm.checker, api.TaskTake, api.TaskTakeInput{Kinds: []api.RunKind{api.RunCheck}}).Run)
	servertest.Do(t, tm.Owner, api.TaskMove, api.TaskMoveInput{Task: runs["cancelled"].Task, Status: api.StatusCancelled})
	tm.Stop()
	require.NoError(t, os.Rename(tm.work.URL+".away", tm.work.URL))
	tm.Restart()

	require.Equal(t, runs["sound"].Task, tm.check().Task)
	require.Equal(t, []string{"sound"}, paths(tm.diff(runs["sound"].Task)))
	require.Contains(t, lastReview(tm.WaitStatus(runs["unpushed"].Task, api.StatusRejected)).Comment, "Push it first")
	require.Equal(t, "main", tm.take(runs["unpushed"].Task).Git.Start)
	require.Contains(t, tm.work.Branches(), runs["cancelled"].Git.Branch)
}
