package merge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/servertest"
)

const quickly = 300 * time.Millisecond

// hook installs a shell script in the plain remote.
func (tm *team) hook(name, script string) (path string) {
	path = filepath.Join(tm.work.URL, "hooks", name)
	require.NoError(tm.t, os.WriteFile(path+".new", []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	require.NoError(tm.t, os.Rename(path+".new", path))
	return path
}

func TestTwoServersMergeOneAtATime(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(quickly))
	tm.Config.Forges = map[string]forge.Forge{api.ForgeGit: git.New(t.TempDir())}
	servers := []*servertest.Server{tm.Server, tm.Peer()}
	tm.hook("update", `[ "$1" != refs/heads/main ] || { mkdir merging || touch overlapped; sleep 0.1; rmdir merging; }`)
	var keys []string
	for i := range 4 {
		keys = append(keys, tm.change(files{fmt.Sprint(i): "x"}))
	}
	for i, key := range keys {
		servertest.Do(t, servers[i%2].Owner, api.TaskReview, api.TaskReviewInput{Task: key, Revision: tm.Task(key).Revision, Verdict: api.Approve})
	}
	tm.WaitStatus(keys[3], api.StatusDone)
	var merged []string
	for _, event := range tm.Events(api.EventMRMerged) {
		merged = append(merged, event.Task)
	}
	require.Equal(t, keys, merged)
	require.Equal(t, "5", tm.work.Git("rev-list", "--count", "--first-parent", tm.work.Start("main")))
	require.NoFileExists(t, filepath.Join(tm.work.URL, "overlapped"))
}

func TestARefusedMergeSaysWhyQuietlyAndHoldsUpNobody(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(quickly))
	hook := tm.hook("update", `if [ "$1" = refs/heads/main ] && git cat-file -e "$3:a" 2>/dev/null; then printf x >>refusals; echo no file may be named a; exit 1; fi`)
	refusals := func() int {
		marks, _ := os.ReadFile(filepath.Join(tm.work.URL, "refusals"))
		return len(marks)
	}
	stuck, next := tm.change(files{"a": "a"}), tm.change(files{"c": "c"})
	tm.judge(stuck, api.Approve)
	tm.waitFor(stuck, "no file may be named a")
	events, before := len(tm.Events(api.EventTaskUpdated)), refusals()
	tm.until("it is tried again", func() bool { return refusals() > before+1 })
	require.Len(t, tm.Events(api.EventTaskUpdated), events)

	tm.judge(next, api.Approve)
	tm.WaitStatus(next, api.StatusDone)
	require.NoError(t, os.Remove(hook))
	tm.WaitStatus(stuck, api.StatusDone)
}

func TestTheFirstKeepsItsTurnUntilTheDeadline(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, withTest)
	first := tm.change(files{"a": "a"})
	head := tm.check().Git.Head
	tm.pushByHand("main", files{"moved": "x"})
	second := tm.change(files{"c": "c"})
	tm.check()
	tm.judge(first, api.Approve)
	tm.waitNewHead(first, head)
	tm.judge(second, api.Approve)
	tm.waitFor(second, first)

	tm.clock.Advance(server.DefaultMergeTurn)
	tm.Restart()
	tm.WaitStatus(second, api.StatusDone)
	tm.check()
	tested := tm.check().Git.Head
	require.True(t, tm.holds(tested, "c"))
	tm.WaitStatus(first, api.StatusDone)
}

func TestATaskCannotChangeWhileItsMergeIsInFlight(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	key := tm.change(files{"a": "a"})
	reached, release := tm.holdMain("pre-receive", 0)
	tm.judge(key, api.Approve)
	reached()
	servertest.Refused(t, api.CodeConflict, tm.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: api.StatusCancelled})
	servertest.Refused(t, api.CodeConflict, tm.Owner, api.TaskReview, api.TaskReviewInput{Task: key, Revision: tm.Task(key).Revision, Verdict: api.Reject, Comment: "Wait"})
	release()
	tm.WaitStatus(key, api.StatusDone)
}

func TestABaseThatMovesDuringTheMergeIsTestedFirst(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, withTest, pollEvery(quickly))
	key := tm.change(files{"a": "a"})
	tm.check()
	reached, release := tm.holdMain("pre-receive", 0)
	tm.judge(key, api.Approve)
	reached()
	tm.pushByHand("main", files{"b": "b"})
	release()
	tm.check()
	require.Equal(t, api.StatusRejected, tm.Task(key).Status)
	require.False(t, tm.onMain("a"))
}

// holdMain stops the first push to main in a hook, which exits with status once released.
func (tm *team) holdMain(hook string, status int) (reached, release func()) {
	held := filepath.Join(tm.work.URL, "held")
	tm.hook(hook, fmt.Sprintf(`if grep -q refs/heads/main && mkdir once 2>/dev/null; then touch held; while [ -e held ]; do sleep 0.05; done; exit %d; fi`, status))
	release = func() { _ = os.Remove(held) }
	tm.t.Cleanup(release)
	return func() {
		tm.until("the merge is in flight", func() bool {
			_, err := os.Stat(held)
			return err == nil
		})
	}, release
}

func TestAProjectMayBeDeletedInTheMiddleOfAPass(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	tm.Project("APP", api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: tm.work.URL})})
	reached, release := tm.holdMain("post-receive", 0)
	tm.judge(tm.change(files{"a": "a"}), api.Approve)
	reached()
	servertest.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Archived: api.Set(true)})
	servertest.Do(t, tm.Owner, api.ProjectDelete, api.ProjectDeleteInput{Project: "WEB"})
	release()

	// A pass over the same repository begins only when that one has ended.
	key := tm.submit(tm.take(tm.Todo("APP", "Change files", api.TaskFields{}).Key), tm.work.Commit(files{"b": "b"})).Key
	tm.judge(key, api.Approve)
	tm.WaitStatus(key, api.StatusDone)
}

func TestARemoteThatIsAwayIsNamedAndWaitedFor(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(quickly))
	key := tm.change(files{"a": "a"})
	tm.published(key)
	require.NoError(t, os.Rename(tm.work.URL, tm.work.URL+".away"))
	tm.judge(key, api.Approve)
	tm.waitFor(key, "does not appear to be a git repository")
	require.NoError(t, os.Rename(tm.work.URL+".away", tm.work.URL))
	tm.WaitStatus(key, api.StatusDone)
}

func TestAWorkingCopyWaitsForItsOwnersChanges(t *testing.T) {
	t.Parallel()
	mine := gittest.Work(t, "")
	mine.Commit(files{"README": "hello"})
	mine.Write(files{"README": "unsaved"})
	tm := newTeam(t, gittest.Work(t, mine.Path), api.PolicyPatch{}, func(c *server.Config) { c.ForgePoll = quickly })
	key := tm.change(files{"a": "from the agent"})
	tm.judge(key, api.Approve)
	tm.waitFor(key, "commit or stash")
	mine.Commit(nil)
	tm.WaitStatus(key, api.StatusDone)
	require.Equal(t, "unsaved", mine.Read("README"))
	require.Equal(t, "from the agent", mine.Read("a"))
	require.Empty(t, mine.Git("status", "--short"))
}

func TestAPauseHoldsTheQueue(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(quickly))
	key := tm.change(files{"a": "a"})
	servertest.Do(t, tm.Owner, api.BoardUpdate, api.BoardUpdateInput{Paused: api.Set(true)})
	tm.judge(key, api.Approve)
	tm.waitFor(key, "paused")
	require.False(t, tm.onMain("a"))
	servertest.Do(t, tm.Owner, api.BoardUpdate, api.BoardUpdateInput{Paused: api.Set(false)})
	tm.WaitStatus(key, api.StatusDone)
}
