package review

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
)

func get(ctx context.Context, tx *call.Tx, in api.TaskInput) (detail api.TaskDetail, err error) {
	set := task.Open(tx)
	t, err := set.Find(ctx, in.Task)
	if err != nil {
		return detail, err
	}
	detail.Task, detail.EffectivePolicy = set.Show(t), set.Policy(t)
	if detail.Children, err = set.Children(ctx, t); err != nil {
		return detail, err
	}
	if detail.Reviews, err = reviewsOf(ctx, tx, t); err != nil {
		return detail, err
	}
	if detail.Checks, err = checksOf(ctx, tx, t); err != nil {
		return detail, err
	}
	if detail.Attachments, err = task.Files(ctx, tx, t, task.Attachment); err != nil {
		return detail, err
	}
	detail.Submitted, err = task.Files(ctx, tx, t, task.Submitted)
	return detail, err
}

// reviewsOf lists the verdicts on all of a task's revisions, oldest first.
func reviewsOf(ctx context.Context, tx *call.Tx, t *task.Task) ([]api.Review, error) {
	rows, err := reviewdb.New(tx).ReviewList(ctx, t.Key)
	reviews := make([]api.Review, len(rows))
	for i, r := range rows {
		reviews[i] = api.Review{Member: r.Member, Verdict: r.Verdict, Revision: r.Revision, Head: r.Head, Comment: r.Comment, Lines: r.Lines, At: r.At}
	}
	return reviews, err
}

// checksOf lists the latest result of each check on the task's latest revision.
func checksOf(ctx context.Context, tx *call.Tx, t *task.Task) ([]api.Check, error) {
	rows, err := reviewdb.New(tx).CheckListLatest(ctx, t.Revision)
	checks := make([]api.Check, len(rows))
	for i, c := range rows {
		checks[i] = api.Check{Name: c.Name, State: c.State, Head: c.Head, Output: c.Output, Evidence: c.Evidence}
	}
	return checks, err
}
