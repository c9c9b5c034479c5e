package merge_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

func TestWhatLandsIsWhatWasApproved(t *testing.T) {
	t.Parallel()
	tryHistories(t, "1 2 3")
}

// tryHistories tries a few seeds, or those that TEAMBOARD_HISTORY_SEED names.
func tryHistories(t *testing.T, seeds string) {
	for _, word := range strings.Fields(cmp.Or(os.Getenv("TEAMBOARD_HISTORY_SEED"), seeds)) {
		seed, err := strconv.ParseUint(word, 10, 64)
		require.NoError(t, err)
		t.Run(word, func(t *testing.T) {
			t.Parallel()
			tryHistory(t, seed)
		})
	}
}

const historySteps = 40

// trial is one random history. With no poll, the tracker learns of a push only at its
// next submission or verdict, so people often approve what is out of date.
type trial struct {
	*team
	*historian
	people []api.Caller
	keys   []string
	// approved has, by revision, the diff that each of its approvers was shown.
	approved map[string][]api.Diff
	// main is where the base must be, since only a person's push and a last approval move it.
	main string
	// feature is the one that parts are added to.
	feature                   string
	merges, features, reverts int
}

func tryHistory(t *testing.T, seed uint64) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("repeat with TEAMBOARD_HISTORY_SEED=%d", seed)
		}
	})
	policy := api.PolicyPatch{HumanApprovals: api.Set(2)}
	if seed%2 == 0 {
		policy.Checks = withTest.Checks // so the tracker merges the base into branches
	}
	if seed%3 == 0 {
		policy.Merge = api.Set(api.MergeSquash)
	}
	tm := onPlainGit(t, policy)
	servertest.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{MaxAttempts: api.Set(historySteps)}})
	tr := &trial{
		team: tm, historian: &historian{Dir: tm.work, t: t, random: rand.New(rand.NewPCG(seed, 0))},
		people: []api.Caller{tm.Owner, tm.Member("second", api.KindHuman, api.MemberFields{})}, approved: map[string][]api.Diff{},
	}
	tr.moveMain(func() {
		for range 4 {
			tr.commit()
		}
	})
	for range historySteps {
		if withFeatures(seed) && tr.random.IntN(2) == 0 {
			tr.featureStep()
		} else {
			tr.step()
		}
		require.Equal(t, tr.main, tm.work.Branches()["main"], "the base moved with no approval")
	}
	// Whatever is left must finish or go back to its author, at the latest as a new revision.
	for _, key := range tr.keys {
		for range 3 * len(tr.people) {
			tr.approve(key)
		}
		require.NotEqual(t, api.StatusInReview, tm.Task(key).Status, key)
	}
	t.Logf("%d of %d tasks were merged by the tracker, %d of them features; %d reverts were asked for", tr.merges, len(tr.keys), tr.features, tr.reverts)
}

func (tr *trial) step() {
	roll := tr.random.IntN(20)
	if len(tr.keys) == 0 || roll < 4 {
		tr.keys = append(tr.keys, tr.Todo("WEB", "Change files", api.TaskFields{}).Key)
		tr.doWork(tr.keys[len(tr.keys)-1])
		return
	}
	key := pick(tr.random, tr.keys[max(0, len(tr.keys)-3):])
	switch task := tr.Task(key); {
	case roll < 6:
		tr.moveMain(tr.commit)
	case roll < 9:
		tr.moveMain(tr.rewrite)
	case roll < 10:
		tr.moveMain(tr.revert)
	case roll < 11 && task.MR != nil:
		tr.moveMain(func() {
			tr.merge(task.MR.Head+pick(tr.random, []string{"", "^"}), pick(tr.random, []string{"--no-ff", "--squash"}))
		})
	case roll < 12 && task.Status == api.StatusInReview && task.MR != nil && task.MR.State == api.MROpen:
		tr.Fetch()
		tr.Git("checkout", "--force", "--detach", task.MR.Head)
		tr.commit()
		tr.Push(task.MR.Branch)
	case task.Status == api.StatusRejected:
		tr.doWork(key)
	default:
		tr.approve(key)
		// What matters most is a base that moves between two approvals.
		if tr.random.IntN(2) == 0 {
			tr.moveMain(pick(tr.random, []func(){tr.commit, tr.rewrite, tr.rewrite}))
			tr.approve(key)
		}
	}
}

func (tr *trial) moveMain(change func()) {
	tr.Start("main")
	change()
	tr.Push("main")
	tr.main = tr.Git("rev-parse", "HEAD")
}

// raced reports a refusal that comes of the tracker's having just noticed a push.
func (tr *trial) raced(err error) bool {
	if code := api.CodeOf(err); code != api.CodeConflict && code != api.CodeLeaseLost {
		require.NoError(tr.team.t, err)
	}
	return err != nil
}

func (tr *trial) doWork(key string) {
	ctx := tr.team.t.Context()
	taken, err := api.TaskTake.Call(ctx, tr.coder, api.TaskTakeInput{Task: key})
	if tr.raced(err) {
		return
	}
	run := taken.Run
	if tr.Start(run.Git.Start); run.Git.Start == "main" && tr.random.IntN(3) == 0 {
		tr.Git("checkout", "--detach", tr.recent())
	}
	for range 1 + tr.random.IntN(2) {
		tr.commit()
		if other := tr.Task(pick(tr.random, tr.keys)).MR; other != nil && tr.random.IntN(6) == 0 {
			tr.merge(other.Head)
		}
		if len(run.Git.Conflicts) > 0 || tr.random.IntN(4) == 0 {
			tr.merge("origin/" + run.Git.BaseBranch)
		}
	}
	tr.Push(run.Git.Branch)
	if _, err := api.TaskSubmit.Call(ctx, tr.coder, submission(run, run.Git.Branch, "")); tr.raced(err) {
		return
	}
	tr.until("the submission is published", func() bool {
		mr := tr.Task(key).MR
		return mr == nil || mr.State != api.MROpen || tr.Branches()[mr.Branch] == mr.Head
	})
}

// approve has the next person read the diff and approve it, and judges what the tracker then does to the base.
func (tr *trial) approve(key string) {
	t, task := tr.team.t, tr.Task(key)
	if task.Status != api.StatusInReview {
		return
	}
	shown := tr.read(key)
	person := tr.people[len(tr.approved[shown.Revision])%len(tr.people)]
	if _, err := api.TaskReview.Call(t.Context(), person, api.TaskReviewInput{Task: key, Revision: shown.Revision, Verdict: api.Approve}); tr.raced(err) {
		return
	}
	tr.approved[shown.Revision] = append(tr.approved[shown.Revision], shown)
	task = tr.settle(key)

	before := tr.main
	if tr.main = tr.Start("main"); tr.main == before {
		return
	}
	if tr.merges++; task.Feature {
		tr.features++
	}
	require.Equal(t, api.StatusDone, task.Status)
	require.Equal(t, before, tr.Git("rev-parse", "HEAD^"))
	require.Len(t, tr.approved[task.Revision], len(tr.people))
	for _, diff := range tr.approved[task.Revision] {
		tr.requireLanded(diff, before)
	}
	tr.requireNoStrayFile(before)
}

// read returns the diff that a person is shown.
func (tr *trial) read(key string) api.Diff {
	revision := tr.Task(key).Revision
	shown, err := api.MRDiff.Call(tr.team.t.Context(), tr.Owner, api.MRDiffInput{Task: key})
	if api.CodeOf(err) == api.CodeNotFound {
		return api.Diff{Revision: revision} // it changes nothing
	}
	require.NoError(tr.team.t, err)
	return shown
}

// settle passes a task's checks until it waits for a person or has left review.
func (tr *trial) settle(key string) api.TaskDetail {
	ctx := tr.team.t.Context()
	for {
		task := tr.WaitTask(key, func(task api.TaskDetail) bool {
			return task.Status != api.StatusInReview || task.WaitingFor[0].Code != api.WaitMerge
		})
		if task.Status != api.StatusInReview || task.WaitingFor[0].Code != api.WaitCheck {
			return task
		}
		taken, err := api.TaskTake.Call(ctx, tr.checker, api.TaskTakeInput{Task: key, Kinds: []api.RunKind{api.RunCheck}})
		if !tr.raced(err) && taken.Run != nil {
			_, err = api.CheckReport.Call(ctx, tr.checker, api.CheckReportInput{RunWrite: api.RunWrite{Run: taken.Run.ID}, State: api.CheckPass})
			tr.raced(err)
		}
	}
}

// requireLanded is the oracle. It applies the text that a person read to the
// old base with git apply, which the tracker never uses, and wants the new base's very tree.
func (tr *trial) requireLanded(approved api.Diff, before string) {
	t := tr.team.t
	file := filepath.Join(t.TempDir(), "approved.diff")
	require.NoError(t, os.WriteFile(file, []byte(approved.Diff), 0o600))
	tr.Git("read-tree", before)
	// The base may have changed lines near the change since, but never the ones next to it.
	tr.Git("apply", "--cached", "--allow-empty", "-C1", file)
	require.Empty(t, tr.Git("diff", tr.Git("write-tree"), tr.main), "more or less landed than this:\n%s", approved.Diff)
	tr.Git("reset", "--hard")

	var listed []string
	for _, f := range approved.Changed() {
		listed = append(listed, fmt.Sprintf("%d\t%d\t%s", f.Added, f.Deleted, f.Path))
	}
	counts := strings.NewReplacer("\t\x00", "\t\x01").Replace(tr.Git("diff", "--numstat", "-z", "--find-renames", before, tr.main))
	require.ElementsMatch(t, listed, splitFields(oldName.ReplaceAllString(counts, "")))
}

// oldName matches the first of a renamed file's two names.
var oldName = regexp.MustCompile("\x01[^\x00]*\x00")

func splitFields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// requireNoStrayFile wants every file in the commits that joined the base to be in its tree, or to have been in its history before.
func (tr *trial) requireNoStrayFile(before string) {
	known := splitFields(tr.Git("ls-tree", "-r", "-z", "--name-only", tr.main) + "\x00" + tr.Git("log", "-m", "--no-renames", "-z", "--name-only", "--format=", before))
	for _, commit := range strings.Fields(tr.Git("rev-list", before+".."+tr.main)) {
		for _, name := range splitFields(tr.Git("ls-tree", "-r", "-z", "--name-only", commit)) {
			require.True(tr.team.t, slices.Contains(known, name), "%s came into the base's history with %s", name, commit)
		}
	}
}
