package dispatch

import (
	"cmp"
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// start brings a task out of the backlog for the take that follows in the same transaction.
// So a refused take leaves it there, and no idle agent gets it in between.
func start(ctx context.Context, set *task.Set, key string) error {
	if key == "" {
		return words.Invalid("start", "take.start_unnamed")
	}
	if err := set.Tx.NeedExclusive(); err != nil {
		return err
	}
	t, err := set.Find(ctx, key)
	if err != nil || t.Status() != api.StatusBacklog {
		return err
	}
	if err := mayStart(set, t); err != nil {
		return err
	}
	if err := set.Move(ctx, t, api.StatusTodo); err != nil {
		return err
	}
	return review.Save(ctx, set)
}

func mayStart(set *task.Set, t *task.Task) error {
	return cmp.Or(set.Tx.Actor.MayCall(api.TaskMove.Spec), set.MayMove(t, api.StatusTodo))
}

// MayTake foresees the answer to a person's take of this task for work, with start.
func MayTake(set *task.Set, t *task.Task) error {
	whyNot := set.WhyNot
	if t.Status() == api.StatusBacklog {
		if err := mayStart(set, t); err != nil {
			return err
		}
		whyNot = set.WhyNotOnceStarted
	}
	if open, _ := budget.OpenProjects(set.Tx); !slices.Contains(open, t.Project) {
		return refusal(t, whyClosed(set.Tx, t.Project))
	}
	if why := whyNot(t); why.Key != "" {
		return refusal(t, why)
	}
	return nil
}
