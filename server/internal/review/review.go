// Package review turns submissions into revisions, and accepts or returns them
// by policy. One rule serves code, documents and plans.
package review

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
)

// Register adds the operations that submit and judge work.
func Register(p *call.Pipeline, forges *repository.Forges, attendance *task.Attendance) {
	call.Handle(p, api.TaskGet, detailer{attendance}.get)
	call.HandleOrElse(p, api.TaskSubmit, submitWords, submitter{forges}.submitCommits)
	call.HandleShared(p, api.TaskReview, review)
	call.HandleShared(p, api.CheckReport, report)
	call.HandleSteps(p, api.CheckRetry, retrier{forges}.retry)
}

// Save is how every write to tasks ends. Changes spread through the graph, the
// tasks in review that they reach are judged, and what that accepts or returns
// spreads in turn. Then all is written at once.
func Save(ctx context.Context, set *task.Set) error {
	var left []string
	for {
		reached, err := set.Spread(ctx)
		if err != nil {
			return err
		}
		if len(reached) == 0 {
			break
		}
		var inReview []*task.Task
		for _, t := range reached {
			if t.Status() == api.StatusInReview {
				inReview = append(inReview, t)
			} else if t.LeftReview() {
				left = append(left, t.Key)
			}
		}
		err = set.Tx.As(call.Tracker, func() error {
			if err := followFeatures(ctx, set, reached); err != nil {
				return err
			}
			return judge(ctx, set, slices.DeleteFunc(inReview, func(t *task.Task) bool { return t.Status() != api.StatusInReview }))
		})
		if err != nil {
			return err
		}
	}
	if len(left) > 0 {
		if err := reviewdb.New(set.Tx.Later()).WantedClear(ctx, left); err != nil {
			return err
		}
	}
	return set.Write(ctx)
}

// SaveAndShow is Save for an operation that answers with a task.
func SaveAndShow(ctx context.Context, set *task.Set, t *task.Task) (api.Task, error) {
	if err := Save(ctx, set); err != nil {
		return api.Task{}, err
	}
	return set.Show(t), nil
}

// head is the commit that the task's revision stands at, or "" if it has none.
func head(t *task.Task) string {
	if t.MR.Open() {
		return t.MR.Head
	}
	return ""
}
