package review

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task"
	"uix.su/teamboard/server/internal/task/state"
)

// What follows is for the merge queue. Each method needs an Exclusive
// transaction and a task that has been submitted, and saves it. A save that
// changes nothing that is shown emits nothing.

// Accepted reports a revision that waits for nothing but its merge. A task's
// AcceptedAt, in contrast, stays set while checks repeat after a base update.
func Accepted(t *task.Task) bool {
	return t.Status == api.StatusInReview && t.HasOpenMR() &&
		slices.ContainsFunc(t.WaitingFor, func(w api.Wait) bool { return w.Code == api.WaitMerge })
}

// Rebased records a clean merge of the base into the task's branch. The
// revision and its approvals stay; checks and CI start again on the new head.
func (r *Rules) Rebased(ctx context.Context, tx *call.Tx, t *task.Task, base, head string) error {
	runs, err := task.LiveRuns(ctx, tx, t.Key)
	if err != nil {
		return err
	}
	mr := *t.MR
	mr.Base, mr.Head = base, head
	t.SetMR(tx, api.EventMRUpdated, mr)
	t.Merging = false
	setProgress(t, func(p *state.Progress) { *p = state.Progress{Source: mr.Branch} })
	for _, run := range runs {
		if run.Kind == api.RunCheck {
			if _, err := r.tasks.EndRun(ctx, tx, run.ID, task.Ending{How: api.EndStopped, Reason: "the head has moved"}); err != nil {
				return err
			}
		}
	}
	return r.tasks.Save(ctx, tx, t)
}

// SetCI records what the forge's statuses say of the present head.
func (r *Rules) SetCI(ctx context.Context, tx *call.Tx, t *task.Task, ci state.CI) error {
	setProgress(t, func(p *state.Progress) { p.CI = ci })
	return r.tasks.Save(ctx, tx, t)
}

// SetMergeWait says what an accepted revision waits for; "" is its turn.
func (r *Rules) SetMergeWait(ctx context.Context, tx *call.Tx, t *task.Task, text string) error {
	setProgress(t, func(p *state.Progress) { p.MergeWait = text })
	return r.tasks.Save(ctx, tx, t)
}

// SetMerging freezes the task while a write to the forge is in flight, or thaws it.
func (r *Rules) SetMerging(ctx context.Context, tx *call.Tx, t *task.Task, merging bool) error {
	t.Merging = merging
	return r.tasks.Save(ctx, tx, t)
}

// SetURL links the merge request to its pull request.
func (r *Rules) SetURL(ctx context.Context, tx *call.Tx, t *task.Task, url string) error {
	if mr := *t.MR; mr.URL != url {
		mr.URL = url
		t.SetMR(tx, api.EventMRUpdated, mr)
	}
	return r.tasks.Save(ctx, tx, t)
}

// Closed records a pull request that was closed by hand, which returns a task in review to its author.
func (r *Rules) Closed(ctx context.Context, tx *call.Tx, t *task.Task, comment string) error {
	if t.Status == api.StatusInReview {
		if err := r.Return(ctx, tx, t, comment, nil); err != nil {
			return err
		}
	}
	t.CloseMR(tx)
	return r.tasks.Save(ctx, tx, t)
}

// Merged records that the open merge request's commits are on the base
// branch, by the queue or by hand, and finishes the task. A repeat does nothing.
func (r *Rules) Merged(ctx context.Context, tx *call.Tx, t *task.Task) error {
	if !t.HasOpenMR() {
		return nil
	}
	if err := r.tasks.StopRuns(ctx, tx, t, "its merge request has merged"); err != nil {
		return err
	}
	mr := *t.MR
	mr.State = api.MRMerged
	t.SetMR(tx, api.EventMRMerged, mr)
	t.EarlierBranches = []string{}
	if t.Gated && t.AcceptedAt == nil {
		// A merge by hand approves no plan, which therefore still goes to a person.
		t.Merging = false
		return r.Propose(ctx, tx, t, nil)
	}
	return r.finish(ctx, tx, t)
}
