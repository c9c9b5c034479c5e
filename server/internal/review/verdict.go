package review

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
	"uix.su/teamboard/server/internal/task/state"
)

func (r *Rules) review(ctx context.Context, tx *call.Tx, in api.TaskReviewInput) (api.Task, error) {
	t, err := task.Find(ctx, tx, in.Task)
	if err != nil {
		return api.Task{}, err
	}
	if !tx.Actor.Human() {
		// The run proves that the agent was handed this revision to judge.
		if tx.Run == nil || tx.Run.Kind != api.RunReview || tx.Run.Task != t.Key {
			return api.Task{}, api.Errorf(api.CodeForbidden, "an agent reviews only inside a review run of %s; take one with kinds [\"review\"] and name it as run", t.Key)
		}
		if _, err := r.tasks.Complete(ctx, tx); err != nil {
			return api.Task{}, err
		}
	}
	if err := r.Verdict(ctx, tx, t, in, ""); err != nil {
		return api.Task{}, err
	}
	err = tx.Settle(ctx)
	return task.Show(tx, t), err
}

// Verdict records the actor's verdict and saves the task. source names the
// forge that it was given in, if any. A refusal comes before any change.
func (r *Rules) Verdict(ctx context.Context, tx *call.Tx, t *task.Task, in api.TaskReviewInput, source string) error {
	member := tx.Roster.Members[tx.Actor.Name].Member
	switch {
	case !task.CanWork(member, t.Project):
		return api.Errorf(api.CodeForbidden, "%s may not review in project %s", member.Name, t.Project)
	case in.Verdict == api.Approve && !mayApprove(member, t):
		return api.Errorf(api.CodeForbidden, "%s worked on %s, so somebody else must approve it", member.Name, t.Key)
	case t.Status != api.StatusInReview:
		return api.Errorf(api.CodeConflict, "%s is %s, not in review", t.Key, t.Status)
	case in.Revision != t.Revision:
		return api.Errorf(api.CodeConflict, "that revision is stale: %s is now at %s; look at it again", t.Key, t.Revision)
	}
	if err := t.Changeable(); err != nil {
		return err
	}
	given, err := reviewdb.New(tx).ReviewListApprovals(ctx, t.Key, t.Revision)
	if err != nil {
		return err
	}
	if in.Verdict == api.Approve && in.Comment == "" && len(in.Lines) == 0 &&
		slices.ContainsFunc(given, func(a reviewdb.ReviewListApprovalsRow) bool { return a.Member == member.Name }) {
		return r.tasks.Save(ctx, tx, t)
	}
	return r.record(ctx, tx, t, reviewdb.ReviewInsertParams{
		Member: member.Name, Human: tx.Actor.Human(), Verdict: in.Verdict, Comment: in.Comment, Lines: in.Lines, Source: source,
	})
}

func mayApprove(member api.Member, t *task.Task) bool {
	return member.Level == api.LevelOwner || !slices.Contains(t.Holders, member.Name)
}

// Return rejects a revision as the tracker, and saves the task. conflicts are
// the files in which the author must merge the base branch.
func (r *Rules) Return(ctx context.Context, tx *call.Tx, t *task.Task, comment string, conflicts []string) error {
	setProgress(t, func(p *state.Progress) { p.Conflicts = conflicts })
	return tx.As(call.Tracker, func() error {
		return r.record(ctx, tx, t, reviewdb.ReviewInsertParams{Verdict: api.Reject, Comment: comment})
	})
}

func (r *Rules) record(ctx context.Context, tx *call.Tx, t *task.Task, verdict reviewdb.ReviewInsertParams) error {
	verdict.Task, verdict.Revision, verdict.Head = t.Key, t.Revision, head(t)
	verdict.Lines = append([]api.LineComment{}, verdict.Lines...)
	row, err := reviewdb.New(tx).ReviewInsert(ctx, verdict)
	if err != nil {
		return err
	}
	// The verdict comes first in the log, with the task as its consequences leave it.
	after := new(api.Task)
	event := api.Event{Type: api.EventTaskReviewed, Project: t.Project, Task: t.Key, Data: api.EventData{Review: new(showReview(row)), Task: after}}
	if t.HasOpenMR() {
		if event.Type, event.Data.MR = api.EventMRApproved, t.MR; row.Verdict == api.Reject {
			event.Type = api.EventMRRejected
		}
	}
	tx.Emit(event)
	if row.Verdict == api.Reject {
		if err := r.tasks.StopRuns(ctx, tx, t, "the revision was rejected"); err != nil {
			return err
		}
		t.Status, t.AcceptedAt, t.Merging, t.BackoffUntil = api.StatusRejected, nil, false, nil
		t.Reserve(tx)
		if author := tx.Roster.Members[t.LastHolder]; author != nil && author.Kind == api.KindAgent {
			t.Attempts++
		}
	}
	err = r.tasks.Save(ctx, tx, t)
	*after = task.Brief(tx, t)
	return err
}
