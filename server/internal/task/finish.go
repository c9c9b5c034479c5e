package task

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// OutcomeSkipped marks a conditional task that did not have to run.
const OutcomeSkipped = "skipped"

func (t *Task) skipped() bool { return t.Condition != nil && t.Outcome == OutcomeSkipped }

// Finish moves on a task whose revision was accepted, and merged if it had
// commits. Its drafts are released. It then waits for its children, or is done.
func (r *Rules) Finish(ctx context.Context, tx *call.Tx, t *Task) error {
	// Saving the drafts must not save their parent half-way.
	outer := t.saving
	t.saving = true
	err := r.releaseDrafts(ctx, tx, t)
	t.saving = outer
	if err != nil {
		return err
	}
	return r.Save(ctx, tx, t)
}

func (r *Rules) releaseDrafts(ctx context.Context, tx *call.Tx, t *Task) error {
	descendants, err := Descendants(ctx, tx, t)
	if err != nil {
		return err
	}
	t.Status, t.PlanApproved, t.Merging, t.AcceptedAt = api.StatusTodo, t.Gated, false, nil
	// Only children count: it would not wait for what is left open under a closed one, and so be ready for ever.
	if !slices.ContainsFunc(descendants, func(d *Task) bool { return d.Parent == t.Key && !d.Status.Closed() }) {
		return r.close(ctx, tx, t, api.StatusDone)
	}
	// Children go first, so that no parent looks ready for a moment.
	for _, d := range slices.Backward(descendants) {
		if d.Draft && ownsDraft(descendants, d) {
			d.Draft, d.Status = false, api.StatusTodo
			if err := r.Save(ctx, tx, d); err != nil {
				return err
			}
		}
	}
	return nil
}

// ownsDraft tells the task's own drafts from those that a descendant's run is making.
func ownsDraft(descendants []*Task, draft *Task) bool {
	return !slices.ContainsFunc(descendants, func(d *Task) bool { return !d.stored.Draft && slices.Contains(draft.Ancestors, d.Key) })
}

// close ends a task with its runs and Asks. The caller saves it.
func (r *Rules) close(ctx context.Context, tx *call.Tx, t *Task, status api.Status) error {
	if err := t.Changeable(); err != nil {
		return err
	}
	if err := r.StopRuns(ctx, tx, t, "the task is "+string(status)); err != nil {
		return err
	}
	t.Status, t.Holder, t.Draft, t.AcceptedAt, t.ReservedUntil, t.BackoffUntil = status, "", false, nil, nil, nil
	t.CloseMR(tx)
	return ask.Expire(ctx, tx, t.Key, func(a api.Ask) bool { return a.Code != askLogin })
}

// CloseMR closes the task's merge request, if it is open.
func (t *Task) CloseMR(tx *call.Tx) {
	if t.HasOpenMR() {
		mr := *t.MR
		mr.State = api.MRClosed
		t.SetMR(tx, api.EventMRUpdated, mr)
	}
}

// SetMR changes the task's merge request and announces it. The caller saves the task.
func (t *Task) SetMR(tx *call.Tx, event api.EventType, mr api.MR) {
	t.MR = &mr
	tx.Emit(api.Event{Type: event, Project: t.Project, Task: t.Key, Data: api.EventData{MR: &mr}})
}

// closeTree closes a task and its open descendants, the task first, so that
// their closing does not look like its children finishing.
func (r *Rules) closeTree(ctx context.Context, tx *call.Tx, t *Task, status api.Status, outcome string) error {
	descendants, err := Descendants(ctx, tx, t)
	if err != nil {
		return err
	}
	open := slices.DeleteFunc(append([]*Task{t}, descendants...), func(each *Task) bool { return each.Status.Closed() })
	for _, each := range open {
		if err := r.close(ctx, tx, each, status); err != nil {
			return err
		}
		if outcome != "" {
			each.Outcome = outcome
		}
	}
	for _, each := range open {
		if err := r.Save(ctx, tx, each); err != nil {
			return err
		}
	}
	return nil
}

// saveParent finishes a parent whose last child has closed, or hands it back for verification.
func (r *Rules) saveParent(ctx context.Context, tx *call.Tx, child *Task, childClosed bool) error {
	found, err := LoadAll(ctx, tx, []string{child.Parent})
	if err != nil {
		return err
	}
	parent := found[0]
	if !childClosed || parent.Status != api.StatusTodo || parent.holdsPlan() || parent.saving {
		return r.Save(ctx, tx, parent)
	}
	children, err := taskdb.New(tx).TaskListChildren(ctx, parent.Key)
	if err != nil {
		return err
	}
	anyOpen := slices.ContainsFunc(children, func(c taskdb.TaskListChildrenRow) bool { return !c.Status.Closed() })
	// An agent must not finish a task by giving it a child and cancelling that.
	earned := *call.Local[byHuman](tx) || byHuman(slices.ContainsFunc(children, func(c taskdb.TaskListChildrenRow) bool { return c.Status == api.StatusDone }))
	switch {
	case anyOpen:
	case bool(earned) && parent.Acceptance == "" && parent.Command == nil && !parent.HasOpenMR():
		if err := r.close(ctx, tx, parent, api.StatusDone); err != nil {
			return err
		}
	default:
		parent.Reserve(tx)
	}
	return r.Save(ctx, tx, parent)
}

// byHuman marks a transaction in which a person cancelled a task.
type byHuman bool

// skipUnlessWanted closes a conditional task whose turn has come, if the outcome that it runs on did not occur.
func (r *Rules) skipUnlessWanted(ctx context.Context, tx *call.Tx, t *Task) error {
	if t.Condition == nil || !t.takeable() ||
		slices.ContainsFunc(t.WaitingFor, func(w api.Wait) bool { return w.Code == api.WaitDependency || w.Code == api.WaitPlan }) {
		return nil
	}
	earlier, err := LoadAll(ctx, tx, []string{t.Condition.Task})
	if err != nil || (len(earlier) > 0 && strings.EqualFold(earlier[0].Outcome, t.Condition.Outcome)) {
		return err
	}
	return r.closeTree(ctx, tx, t, api.StatusDone, OutcomeSkipped)
}
