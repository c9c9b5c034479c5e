package review

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

// Retarget points a project's open merge requests at its new base branch. The merge queue then compares them with that.
func Retarget(ctx context.Context, tx *call.Tx, keys []string, baseBranch string) error {
	set := task.Open(tx)
	tasks, err := set.Load(ctx, keys)
	if err != nil {
		return err
	}
	for _, t := range tasks {
		if !t.MR.IntoFeature() {
			t.MR.BaseBranch = baseBranch
			set.AnnounceMR(t, api.EventMRUpdated)
		}
	}
	return Save(ctx, set)
}

// What follows is for the merge queue, which saves the set afterwards.

// Rebased records a clean merge of the base into the task's branch. The
// revision and its approvals stay; checks and CI start again on the new head.
func Rebased(ctx context.Context, set *task.Set, t *task.Task, base, head string) error {
	t.MR.Base, t.MR.Onto, t.MR.Head, t.MR.Source = base, base, head, t.MR.Branch
	t.MR.Merging, t.MR.Conflicts, t.MR.CI = false, nil, mr.CI{}
	set.AnnounceMR(t, api.EventMRUpdated)
	if _, err := run.StopOn(ctx, set.Tx, []string{t.Key}, words.New("reason.head_moved"), api.RunCheck); err != nil {
		return err
	}
	return ForgetFruitless(ctx, set, t)
}

// Closed records a pull request that was closed by hand, which returns a task in review to its author.
func Closed(ctx context.Context, set *task.Set, t *task.Task, comment words.Phrase) error {
	if t.Status() == api.StatusInReview {
		if err := Return(ctx, set, t, comment, nil); err != nil {
			return err
		}
	}
	set.CloseMR(t)
	return nil
}

// Merged records that the open merge request's commits are on the base
// branch, by the queue or by hand, and finishes the task. A repeat does nothing.
func Merged(ctx context.Context, set *task.Set, t *task.Task, commit string) error {
	if !t.MR.Open() {
		return nil
	}
	if err := set.StopRuns(ctx, words.New("reason.merged"), t); err != nil {
		return err
	}
	t.MR.State, t.MR.MergeCommit, t.MR.Merging, t.EarlierBranches, t.RevertedBy = api.MRMerged, commit, false, nil, ""
	if set.AnnounceMR(t, api.EventMRMerged); set.IsFeature(t) {
		t.Land()
	}
	if err := contribute(ctx, set, t); err != nil {
		return err
	}
	if t.Gated && t.MR.QueuedAt == nil {
		// A merge by hand approves no plan, which therefore still goes to a person.
		return Propose(ctx, set, t, nil)
	}
	if err := file.PublishMerged(ctx, set.Tx, t, featureKey(set, t)); err != nil {
		return err
	}
	return set.Accept(ctx, t)
}
