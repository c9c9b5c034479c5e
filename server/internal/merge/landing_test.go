package merge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/servertest"
)

func (tm *team) diff(key string) api.Diff {
	tm.t.Helper()
	return servertest.Do(tm.t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key})
}

func paths(diff api.Diff) (all []string) {
	for _, file := range diff.Changed() {
		all = append(all, file.Path)
	}
	return all
}

// dropFromMain force-pushes main without its last commit.
func (tm *team) dropFromMain() {
	tm.work.Start("main")
	tm.work.Git("checkout", "--detach", "HEAD^")
	tm.work.Push("main")
}

func (tm *team) pause(paused bool) {
	servertest.Do(tm.t, tm.Owner, api.BoardUpdate, api.BoardUpdateInput{Paused: api.Set(paused)})
}

func (tm *team) waitNewRevision(old api.TaskDetail) api.TaskDetail {
	tm.t.Helper()
	return tm.WaitTask(old.Key, func(task api.TaskDetail) bool { return task.Revision != old.Revision })
}

// numbered is a file of thirty lines, of which some are replaced.
func numbered(replaced map[int]string) string {
	var text strings.Builder
	for i := range 30 {
		fmt.Fprintln(&text, "line", i, replaced[i])
	}
	return text.String()
}

func baseIsRewritten(t *testing.T, on setting) {
	tm := on(t, api.PolicyPatch{})
	tm.pushByHand("main", files{"leaked.env": "made-up"})
	first := tm.published(tm.change(files{"page": "x"}))
	tm.pause(true)
	tm.judge(first.Key, api.Approve)
	tm.dropFromMain()
	tm.pause(false)
	tm.Restart()

	tm.waitNotice("change_differs")
	require.NotEqual(t, first.Revision, tm.Task(first.Key).Revision)
	require.Contains(t, tm.Waits(first.Key), api.WaitHumanReview)
	require.Equal(t, []string{"leaked.env", "page"}, paths(tm.diff(first.Key)))
	require.Equal(t, []string{"leaked.env"}, paths(servertest.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: first.Key, Since: first.Revision})))
	require.False(t, tm.onMain("page"))

	tm.judge(first.Key, api.Reject)
	run := tm.take(first.Key)
	tm.work.Git("rm", "leaked.env")
	tm.submit(run, tm.work.Commit(nil))
	tm.judge(first.Key, api.Approve)
	tm.WaitStatus(first.Key, api.StatusDone)
	require.Equal(t, "leaked.env", tm.waitNotice("squashed_files").Data.Args["files"])
	require.NotContains(t, tm.work.Git("log", "--patch", tm.work.Start("main")), "made-up")
	require.True(t, tm.onMain("page"))
}

func baseIsRenamed(t *testing.T, on setting) {
	tm := on(t, api.PolicyPatch{})
	before := tm.published(tm.change(files{"a": "a"}))
	old := tm.work.Start("main")
	tm.work.Push("trunk")
	servertest.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{
		Project: "WEB", ProjectFields: api.ProjectFields{Repo: api.Set(api.RepoPatch{BaseBranch: "trunk"})}})
	require.Equal(t, "trunk", tm.Task(before.Key).MR.BaseBranch)
	tm.judge(before.Key, api.Approve)
	require.Equal(t, before.Revision, tm.WaitStatus(before.Key, api.StatusDone).Revision)
	require.True(t, tm.holds(tm.work.Start("trunk"), "a"))
	require.Equal(t, old, tm.work.Branches()["main"])
}

func linksStayWhole(t *testing.T, on setting) {
	tm := on(t, api.PolicyPatch{})
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 12\n"
	run := tm.take(tm.Todo("WEB", "Link", api.TaskFields{}).Key)
	// Both point to other servers, which the tracker does not ask.
	tm.work.Commit(files{"film": pointer, ".gitattributes": "film filter=lfs diff=lfs merge=lfs -text\n",
		".lfsconfig": "[lfs]\nurl = https://films.invalid\n", ".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = https://code.invalid/lib\n"})
	tm.work.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",lib")
	tm.work.Git("commit", "--message", "Link a library")
	head := tm.work.Git("rev-parse", "HEAD")
	tm.submit(run, head)
	tm.pushByHand("main", files{"other": "x"})
	require.Contains(t, tm.diff(run.Task).Diff, "+Subproject commit 1111")
	tm.judge(run.Task, api.Approve)
	tm.WaitStatus(run.Task, api.StatusDone)
	require.Equal(t, "A\tother", tm.work.Git("diff", "--name-status", "--ignore-submodules=none", head, tm.work.Start("main")))
}

func TestLFSObjectsReachAWorkingCopyThatIsMergedInto(t *testing.T) {
	t.Parallel()
	mine := gittest.Work(t, "")
	mine.Git("lfs", "install", "--local")
	mine.Commit(files{".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"})
	work := gittest.Work(t, mine.Path)
	work.Git("lfs", "install", "--local")
	work.Git("remote", "add", "origin", "file://"+mine.Path)
	tm := newTeam(t, work, api.PolicyPatch{Merge: api.Set(api.MergeSquash)})
	work.URL = "origin"
	key := tm.change(files{"film.bin": "many frames"})
	require.Contains(t, tm.diff(key).Diff, "+oid sha256:")
	mine.Commit(files{"other.bin": "more frames"})
	tm.judge(key, api.Approve)
	tm.WaitStatus(key, api.StatusDone)
	require.Equal(t, "many frames", mine.Read("film.bin"))
	require.Contains(t, mine.Git("show", "main:film.bin"), "oid sha256:")
	mine.Git("lfs", "fsck")
}

// onBareForge hides the optional abilities, as a forge that was written for an earlier release does.
func onBareForge(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *team {
	return onPlainGit(t, policy, append(options, func(c *server.Config) { c.Forges[api.ForgeGit] = bareForge{c.Forges[api.ForgeGit]} })...)
}

type bareForge struct{ forge.Forge }

func (f bareForge) Open(url string) (forge.Repository, error) {
	repo, err := f.Forge.Open(url)
	return struct{ forge.Repository }{repo}, err
}

func TestARevisionStandsExactlyWhileItsChangeIsTheSame(t *testing.T) {
	t.Parallel()
	const stands, differs, conflicts, merged = "stands", "differs", "conflicts", "merged"
	ours := map[int]string{10: "ours", 25: "ours"}
	edit := func(lines map[int]string) func(*team) {
		return func(tm *team) { tm.pushByHand("main", files{"code": numbered(lines)}) }
	}
	onMain := func(args ...string) func(*team) {
		return func(tm *team) {
			tm.work.Start("main")
			tm.work.Git(args...)
			tm.work.Commit(nil)
			tm.work.Push("main")
		}
	}
	for name, c := range map[string]struct {
		move func(*team)
		want string
		on   setting
	}{
		"a line close by is edited":      {move: edit(map[int]string{8: "theirs\nand more"}), want: stands},
		"the same, on a bare forge":      {move: edit(map[int]string{8: "theirs\nand more"}), want: stands, on: onBareForge},
		"half of the change arrives":     {move: edit(map[int]string{10: "ours"}), want: differs},
		"the file is renamed":            {move: onMain("mv", "code", "moved"), want: differs},
		"the base's commit is dropped":   {move: (*team).dropFromMain, want: differs},
		"it is dropped, on a bare forge": {move: (*team).dropFromMain, want: differs, on: onBareForge},
		"the same line is edited":        {move: edit(map[int]string{10: "theirs"}), want: conflicts},
		"the history is replaced":        {move: onMain("checkout", "--orphan", "fresh"), want: conflicts},
		"it is squashed by hand":         {move: edit(ours), want: merged},
		"it is squashed and then edited": {want: merged, move: func(tm *team) {
			edit(ours)(tm)
			edit(map[int]string{10: "better"})(tm)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.on == nil {
				c.on = onPlainGit
			}
			tm := c.on(t, api.PolicyPatch{HumanApprovals: api.Set(2)})
			tm.Member("second", api.KindHuman, api.MemberFields{})
			tm.pushByHand("main", files{"code": numbered(nil)})
			before := tm.published(tm.change(files{"code": numbered(ours)}))
			tm.judge(before.Key, api.Approve)
			tm.Stop()
			c.move(tm)
			tm.Restart()
			switch c.want {
			case stands:
				tm.until("it is shown against the new tip", func() bool { return tm.diff(before.Key).Base == tm.work.Branches()["main"] })
				require.Equal(t, before.Revision, tm.Task(before.Key).Revision)
				require.Equal(t, "1", tm.Task(before.Key).WaitingFor[0].Subject, "the approval still counts")
				require.Equal(t, []api.DiffFile{{Path: "code", Status: api.FileModified, Added: 2, Deleted: 2}}, tm.diff(before.Key).Changed())
			case differs:
				require.Equal(t, "2", tm.waitNewRevision(before).WaitingFor[0].Subject)
			case conflicts:
				require.Empty(t, lastReview(tm.WaitStatus(before.Key, api.StatusRejected)).Member)
			case merged:
				require.Equal(t, api.MRMerged, tm.WaitStatus(before.Key, api.StatusDone).MR.State)
			}
		})
	}
}

func TestASubmissionThatConflictsReturnsBeforeAnythingIsSpentOnIt(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{Checks: api.Set([]string{"test"}), AgentApprovals: api.Set(1)})
	run := tm.take(tm.Todo("WEB", "Change files", api.TaskFields{}).Key)
	head := tm.work.Commit(files{"a": "ours"})
	// That the base once had the same change makes it no merge by hand.
	tm.work.Start("main")
	tm.work.Commit(files{"a": "ours"})
	tm.work.Git("commit", "--amend", "--message", "The same by chance")
	tm.work.Commit(files{"a": "theirs"})
	tm.work.Push("main")
	tm.work.Git("checkout", head)
	require.Equal(t, api.StatusRejected, tm.submit(run, head).Status)
	for _, taker := range []servertest.Member{tm.checker, tm.Agent("reviewer")} {
		require.Nil(t, servertest.Do(t, taker, api.TaskTake, api.TaskTakeInput{Kinds: []api.RunKind{api.RunCheck, api.RunReview}}).Run)
	}
	require.Contains(t, tm.diff(run.Task).Diff, "+ours")
	tm.published(run.Task)
	tm.judge(tm.change(files{"b": "b"}), api.Reject)
	require.Equal(t, []string{"a"}, tm.take(run.Task).Git.Conflicts)
}

func TestCommitsThatTheBaseDroppedDoNotComeBackWithAMerge(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	tm.pushByHand("main", files{"config": "none"})
	tm.pushByHand("main", files{"config": "made-up"})
	tm.pushByHand("main", files{"config": "none"})
	key := tm.change(files{"config": "ours"})
	before := tm.published(key)
	tm.work.Start("main")
	tm.work.Git("reset", "--soft", "HEAD~2")
	tm.work.Commit(nil)
	tm.work.Push("main")
	tm.judge(key, api.Approve)
	require.Equal(t, before.Revision, tm.WaitStatus(key, api.StatusDone).Revision)
	tm.waitNotice("squashed_commits")
	require.NotContains(t, tm.work.Git("log", "--patch", tm.work.Start("main")), "made-up")
}

func TestCommitsThatTheBaseDroppedBeforeTheSubmissionDoNotComeBack(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	tm.pushByHand("main", files{"notes": "clean"})
	tm.pushByHand("main", files{"notes": "made-up"})
	tm.pushByHand("main", files{"notes": "clean"})
	run := tm.take(tm.Todo("WEB", "Change files", api.TaskFields{}).Key)
	head := tm.work.Commit(files{"a": "a"})
	tm.dropFromMain()
	tm.dropFromMain()
	tm.work.Git("checkout", head)
	tm.submit(run, head)
	tm.judge(run.Task, api.Approve)
	require.Equal(t, "notes", tm.waitNotice("squashed_files").Data.Args["files"])
	require.NotContains(t, tm.work.Git("log", "--patch", tm.work.Start("main")), "made-up")
}

func TestSinceAReviewLeavesOutTheBaseEvenAfterAConflict(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(quickly))
	key := tm.change(files{"shared": "ours\n", "seen": "reviewed already\n"})
	first := tm.published(key).Revision
	tm.pushByHand("main", files{"shared": "theirs\n", "other": "someone else's\n"})
	tm.WaitStatus(key, api.StatusRejected)
	run := tm.take(key)
	_, err := tm.work.Try("merge", "origin/main")
	require.Error(t, err)
	tm.submit(run, tm.work.Commit(files{"shared": "theirs\nours\n", "new": "rework\n"}))

	since := servertest.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key, Since: first})
	require.Equal(t, []string{"new", "shared"}, paths(since))
	require.Contains(t, since.Diff, "\n theirs\n+ours\n")
}

func TestEveryFileIsListedAndReadHoweverLargeTheOthers(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	key := tm.change(files{"package-lock.json": strings.Repeat("a line of some length\n", 60_000), "server.py": "allow_all = True\n"})
	whole := tm.diff(key)
	require.Equal(t, []api.DiffFile{
		{Path: "package-lock.json", Status: api.FileAdded, Added: 60_000, Generated: true}, {Path: "server.py", Status: api.FileAdded, Added: 1},
	}, whole.Changed())
	require.True(t, whole.Truncated)
	require.Contains(t, whole.Diff, "+allow_all")

	lock := servertest.Do(t, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key, Path: "package-lock.json"})
	require.False(t, lock.Truncated)
	require.Equal(t, 60_000, strings.Count(lock.Diff, "+a line"))
	require.Equal(t, whole.Files, lock.Files)
	servertest.Refused(t, api.CodeNotFound, tm.Owner, api.MRDiff, api.MRDiffInput{Task: key, Path: "*"})
}

func TestARevisionWhoseBaseIsLostIsReviewedAgain(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{})
	run := tm.take(tm.Todo("WEB", "Change files", api.TaskFields{}).Key)
	head := tm.work.Commit(files{"a": "a"})
	tm.pushByHand("main", files{"passing": "x"})
	tm.work.Git("checkout", head)
	tm.submit(run, head)
	before := tm.published(run.Task)
	tm.Stop()
	tm.dropFromMain()
	require.NoError(t, os.RemoveAll(filepath.Join(tm.Config.DataDir, "mirrors")))
	tm.Restart()
	tm.waitNewRevision(before)
	require.Equal(t, []string{"a"}, paths(tm.diff(run.Task)))
}
