package answer

import (
	"cmp"
	"context"
	"fmt"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/merge"
	"uix.su/teamboard/server/internal/project"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// answerer serves ask.answer. One answer reverts a merge, and its commit must be pushed before the write.
type answerer struct{ queue *merge.Queue }

func (r answerer) answer(ctx context.Context, c *call.Call, in api.AskAnswerInput) (a api.Ask, err error) {
	err = c.Read(ctx, func(tx *call.Tx) (err error) {
		if a, err = ask.Find(ctx, tx, in.Ask); err != nil || !ask.Chooses(a, in.Answer, ask.Revert) {
			return err
		}
		return cmp.Or(authority.MayAnswer(tx.Actor, tx.Roster, a, in.Answer), ask.Answerable(tx, a, in.Answer), authority.MayWriteTo(tx.Roster, a.Project))
	})
	var revert func(*call.Tx) (api.Task, error)
	if err == nil && ask.Chooses(a, in.Answer, ask.Revert) {
		reason := fmt.Sprintf("CI failed on %s after this was merged: %s.", a.Args["branch"], a.Args["jobs"])
		revert, err = r.queue.BeginRevert(ctx, c, api.TaskRevertInput{Task: a.Task, Reason: reason})
	}
	if err != nil {
		return a, err
	}
	return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.Ask, error) { return answer(ctx, tx, in, revert) })
}

// allowSkips widens the project's list and the tasks' own before any task is judged again, or it would ask afresh.
func allowSkips(ctx context.Context, tx *call.Tx, a api.Ask) error {
	keys, err := ask.Tasks(ctx, tx, a)
	if err != nil {
		return err
	}
	patterns := review.SkipsAsked(a)
	if err := project.AllowSkips(ctx, tx, a.Project, patterns); err != nil {
		return err
	}
	set := task.Open(tx)
	tasks, err := set.Load(ctx, keys)
	if err != nil {
		return err
	}
	set.AllowSkips(tasks, patterns)
	set.Touch(tasks...)
	if err := review.Save(ctx, set); err != nil {
		return err
	}
	return dispatch.Reconcile(ctx, tx)
}
