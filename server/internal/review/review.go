// Package review turns submissions into revisions, and accepts or returns them
// by policy. One rule serves code, documents and plans.
package review

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
)

// Rules serves the operations that submit and judge work.
type Rules struct {
	// Inspect checks a submitted branch against the repository, outside any
	// transaction. An empty head stands for the branch's tip.
	Inspect   func(ctx context.Context, repo api.Repo, key, branch, head string) (Change, error)
	Documents Documents

	tasks *task.Rules
}

// Change is a range of commits.
type Change struct {
	// Branch holds Head. Base is where it left the base branch.
	Branch, Base, Head string
	// Empty says that the two commits have the same content.
	Empty bool
	// Own makes Branch the merge request's branch, as for a pull request opened by hand.
	Own bool
}

// Documents is what review needs of file storage.
type Documents interface {
	// Drafts returns the ids of the draft files that a submission of the task
	// covers, given the ones that it names as attachments.
	Drafts(ctx context.Context, tx *call.Tx, t *task.Task, named []api.File) ([]string, error)
	// Conflicts returns the paths of submitted files whose earlier version is no longer the current one.
	Conflicts(ctx context.Context, tx *call.Tx, t *task.Task, submitted []api.File) ([]string, error)
	// Promote makes the submitted files the project's current versions.
	Promote(ctx context.Context, tx *call.Tx, t *task.Task, submitted []api.File) error
	// Diff serves mr.diff for a task with no merge request, outside any transaction.
	Diff(ctx context.Context, c *call.Call, in api.MRDiffInput) (api.Diff, error)
}

// Register adds the operations to p, and makes tasks consult these rules.
func Register(p *call.Pipeline, tasks *task.Rules) *Rules {
	r := &Rules{tasks: tasks}
	tasks.Judge, tasks.Revise = r.judge, r.revise
	call.Handle(p, api.TaskGet, get)
	call.HandleSteps(p, api.TaskSubmit, r.submit)
	call.Handle(p, api.TaskReview, r.review)
	call.Handle(p, api.CheckReport, r.report)
	return r
}

func get(ctx context.Context, tx *call.Tx, in api.TaskInput) (detail api.TaskDetail, err error) {
	t, err := task.Find(ctx, tx, in.Task)
	if err != nil {
		return detail, err
	}
	detail.Task = task.Show(tx, t)
	if detail.Children, err = task.Children(ctx, tx, t); err != nil {
		return detail, err
	}
	if detail.Reviews, err = Reviews(ctx, tx, t); err != nil {
		return detail, err
	}
	if detail.Checks, err = Checks(ctx, tx, t); err != nil {
		return detail, err
	}
	if detail.Attachments, err = task.Files(ctx, tx, t, task.Attachment); err != nil {
		return detail, err
	}
	if detail.Submitted, err = task.Files(ctx, tx, t, task.Submitted); err != nil {
		return detail, err
	}
	detail.EffectivePolicy, err = task.Policy(ctx, tx, t)
	return detail, err
}

// Reviews lists the verdicts on all of a task's revisions, oldest first.
func Reviews(ctx context.Context, tx *call.Tx, t *task.Task) ([]api.Review, error) {
	rows, err := reviewdb.New(tx).ReviewList(ctx, t.Key)
	reviews := make([]api.Review, len(rows))
	for i, row := range rows {
		reviews[i] = showReview(row)
	}
	return reviews, err
}

// Checks lists the latest result of each check on the task's latest revision.
func Checks(ctx context.Context, tx *call.Tx, t *task.Task) ([]api.Check, error) {
	rows, err := reviewdb.New(tx).CheckListLatest(ctx, t.Key, t.Revision)
	checks := make([]api.Check, len(rows))
	for i, row := range rows {
		checks[i] = showCheck(row)
	}
	return checks, err
}

func showReview(row reviewdb.Review) api.Review {
	return api.Review{Member: row.Member, Verdict: row.Verdict, Revision: row.Revision, Head: row.Head, Comment: row.Comment, Lines: row.Lines, At: row.At}
}

func showCheck(row reviewdb.Check) api.Check {
	return api.Check{Name: row.Name, State: row.State, Head: row.Head, Output: row.Output, Evidence: row.Evidence}
}

// head is the commit that the task's revision stands at, or "" if it has none.
func head(t *task.Task) string {
	if t.HasOpenMR() {
		return t.MR.Head
	}
	return ""
}
