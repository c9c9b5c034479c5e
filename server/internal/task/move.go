package task

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

func (r *Rules) move(ctx context.Context, tx *call.Tx, in api.TaskMoveInput) (api.Task, error) {
	t, err := Find(ctx, tx, in.Task)
	if err != nil {
		return api.Task{}, err
	}
	before := &Task{Task: t.Task}
	switch from, to := t.Status, in.Status; {
	case from == to:
		return Show(tx, t), nil
	case from == api.StatusBacklog && to == api.StatusTodo && t.Draft:
		err = api.Errorf(api.CodeConflict, "%s is a draft, and moves to todo when its parent's submission is accepted", t.Key)
	case from == api.StatusBacklog && to == api.StatusTodo, from == api.StatusTodo && to == api.StatusBacklog:
		t.Status = to
		return r.saveAndShow(ctx, tx, t)
	case from.Closed() && to == api.StatusTodo:
		err = reopen(ctx, tx, t)
	case !from.Closed() && to == api.StatusCancelled:
		err = r.cancel(ctx, tx, t)
	case !from.Closed() && to == api.StatusDone:
		err = r.markDone(ctx, tx, t)
	default:
		err = api.Errorf(api.CodeConflict, "%s cannot be moved from %s to %s%s", t.Key, from, to, moveHints[to])
	}
	if err == nil {
		err = r.revisePlans(ctx, tx, before)
	}
	if err != nil {
		return api.Task{}, err
	}
	return r.saveAndShow(ctx, tx, t)
}

var moveHints = map[api.Status]string{
	api.StatusBacklog:    "; only a task in todo goes back to the backlog",
	api.StatusTodo:       "; release it, stop its run or reject its revision instead",
	api.StatusInProgress: "; take it instead",
	api.StatusInReview:   "; submit it instead",
	api.StatusRejected:   "; reject its revision instead",
}

func (r *Rules) cancel(ctx context.Context, tx *call.Tx, t *Task) error {
	*call.Local[byHuman](tx) = byHuman(tx.Actor.Human())
	return r.closeTree(ctx, tx, t, api.StatusCancelled, "")
}

func (r *Rules) markDone(ctx context.Context, tx *call.Tx, t *Task) error {
	if !tx.Actor.Human() {
		return api.Errorf(api.CodeForbidden, "only a person may move a task to done; submit it instead")
	}
	if t.HasOpenMR() {
		return api.Errorf(api.CodeConflict, "%s has an open merge request; approve it, or cancel the task", t.Key)
	}
	descendants, err := Descendants(ctx, tx, t)
	if err != nil {
		return err
	}
	if err := r.close(ctx, tx, t, api.StatusDone); err != nil {
		return err
	}
	// Nothing will submit its drafts now, so they become ordinary backlog tasks.
	var drafts []string
	for _, d := range descendants {
		if d.Draft && ownsDraft(descendants, d) {
			d.Draft, drafts = false, append(drafts, d.Key)
		}
	}
	return r.SaveAll(ctx, tx, drafts)
}

func reopen(ctx context.Context, tx *call.Tx, t *Task) error {
	ancestors, err := LoadAll(ctx, tx, t.Ancestors)
	if err != nil {
		return err
	}
	for _, ancestor := range ancestors {
		if ancestor.Status == api.StatusCancelled {
			return api.Errorf(api.CodeConflict, "%s lies under %s, which is cancelled; move that to todo first", t.Key, ancestor.Key)
		}
	}
	if err := mayChangePlan(tx.Actor, ancestors); err != nil {
		return err
	}
	if tx.Actor.Human() {
		t.Condition = nil
	} else if slices.ContainsFunc(append(ancestors, t), (*Task).skipped) {
		return api.Errorf(api.CodeForbidden, "its template skipped %s, and only a person may start it all the same", t.Key)
	}
	t.Status, t.PlanApproved, t.Revision, t.Outcome = api.StatusTodo, false, "", ""
	if tx.Actor.Person() {
		t.Attempts, t.Lapsed = 0, false
	}
	return nil
}
