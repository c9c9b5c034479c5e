package task

import (
	"cmp"
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
)

// Move takes a task to a status by hand, within the actor's rights.
func (s *Set) Move(ctx context.Context, t *Task, to api.Status) error {
	if t.status == to {
		return nil
	}
	before, err := t.State, s.MayMove(t, to)
	switch {
	case err != nil:
	case t.status.Closed():
		err = s.reopen(ctx, t)
	case to == todo:
		err = cmp.Or(s.may(ctx, authority.Start, t), s.Step(t, Start))
	case to == backlog:
		err = cmp.Or(s.may(ctx, authority.Park, t), s.Step(t, Park))
	case to == cancelled:
		err = s.Cancel(ctx, t)
	default:
		err = s.markDone(ctx, t)
	}
	if err != nil {
		return err
	}
	return s.outdatePlans(ctx, &before)
}

// MayMove refuses a move by hand that the task's state does not allow.
func (s *Set) MayMove(t *Task, to api.Status) error {
	switch from := t.status; {
	case from == backlog && to == todo && t.Draft:
		return words.Refuse(api.CodeConflict, "task.draft_start", "task", t.Key)
	case from == backlog && to == todo, from == todo && to == backlog:
		return nil
	case from.Closed() && to == todo:
		for _, ancestor := range s.ancestors(&t.State) {
			if ancestor.status == cancelled {
				return words.Refuse(api.CodeConflict, "task.under_cancelled", "task", t.Key, "parent", ancestor.Key)
			}
		}
		return s.underChangeable(t)
	case !from.Closed() && to == done && t.MR.Open() && !authority.Binds(s.Tx.Actor): // a model hears that it may not at all
		return words.Refuse(api.CodeConflict, "task.open_request", "task", t.Key)
	case !from.Closed() && to.Closed():
		return t.Changeable()
	}
	return cannotMove(t, to)
}

// cannotMove says how a task gets to a status that it cannot be moved to by hand.
func cannotMove(t *Task, to api.Status) error {
	if t.status == rejected && (to == backlog || to == todo) {
		return words.Refuse(api.CodeConflict, "move.reworking", "task", t.Key)
	}
	return words.Refuse(api.CodeConflict, "move."+string(to), "task", t.Key, "status", words.Status(t.status))
}

func (s *Set) markDone(ctx context.Context, t *Task) error {
	if err := s.may(ctx, authority.MarkDone, t); err != nil {
		return err
	}
	descendants, err := s.Descendants(ctx, t)
	if err != nil {
		return err
	}
	if err := cmp.Or(s.partsChangeable(t, descendants), s.close(ctx, []*Task{t}, Finish)); err != nil {
		return err
	}
	// Nothing will submit its drafts now, so they become ordinary backlog tasks.
	for _, draft := range those(descendants, func(d *Task) bool { return s.drafter(d) == t }) {
		draft.Draft = false
		s.Touch(draft)
	}
	return nil
}

func (s *Set) reopen(ctx context.Context, t *Task) error {
	actor := s.Tx.Actor
	decides, err := s.decidesStep(ctx, t)
	if err != nil {
		return err
	}
	if err := s.may(ctx, authority.Reopening(s.subject(t), decides), t); err != nil {
		return err
	}
	before := t.State
	t.landed = false
	t.PlanApproved, t.Revision, t.Outcome, t.Override = false, "", "", t.Override.Ended()
	s.markPlaced(t)
	if actor.Human() {
		t.Condition = nil
	}
	if actor.Person() {
		t.Attempts, t.Lapsed = 0, false
	}
	if err := s.Step(t, Reopen); err != nil {
		return err
	}
	// Its children may have been cancelled with it, and its own end may need no approval.
	s.Reshape(t.Key)
	s.Reshape(t.Parent)
	_, err = s.reframe(ctx, t, &before)
	return err
}

// decidesStep reports a task on whose outcome an open step runs.
func (s *Set) decidesStep(ctx context.Context, t *Task) (bool, error) {
	err := s.loadDependents(ctx, []*Task{t})
	return slices.ContainsFunc(s.dependents[t.Key], func(step *Task) bool {
		return step.Condition != nil && step.Condition.Task == t.Key && !step.status.Closed()
	}), err
}
