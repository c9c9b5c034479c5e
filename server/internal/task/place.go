package task

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
)

// storedAbove returns the nearest ancestor that the same call has not made, or nil.
func (s *Set) storedAbove(t *Task) *Task {
	for _, ancestor := range slices.Backward(s.ancestors(&t.State)) {
		if !ancestor.isNew {
			return ancestor
		}
	}
	return nil
}

// mayAddUnder judges what a new or moved task does to the stored one above it. Only a draft of the actor's own splits that.
func (s *Set) mayAddUnder(ctx context.Context, t *Task, ownDraft bool) error {
	switch parent := s.storedAbove(t); {
	case parent == nil:
		return nil
	case ownDraft && !parent.Draft:
		return s.may(ctx, authority.Split, parent)
	default:
		return s.may(ctx, authority.AddSubtask, parent)
	}
}

// MayAddSubtask foresees the answer to a person who makes a task in the backlog under this one.
func (s *Set) MayAddSubtask(parent *Task) error {
	t := &Task{isNew: true, State: State{
		Project: parent.Project, status: backlog, Parent: parent.Key, Ancestors: append(slices.Clone(parent.Ancestors), parent.Key),
	}}
	if subject := s.subject(t); authority.Splitting(s.Tx.Actor, subject.Ancestors) != nil {
		return nil
	} else if err := authority.MayPlace(s.Tx.Actor, subject); err != nil {
		return err
	}
	_, err := s.settleUnder(t)
	return err
}

// underChangeable refuses a change to a plan whose merge is in flight.
func (s *Set) underChangeable(t *Task) error {
	for _, ancestor := range s.ancestors(&t.State) {
		if err := ancestor.Changeable(); err != nil {
			return err
		}
	}
	return nil
}

// settleUnder fits a new or moved task, which is not one of the actor's drafts, to the nearest stored task above it.
func (s *Set) settleUnder(t *Task) (draft bool, err error) {
	parent := s.storedAbove(t)
	if parent == nil {
		return false, nil
	}
	if parent.status.Closed() && !t.status.Closed() {
		return false, words.Refuse(api.CodeConflict, "task.closed_parent", "task", parent.Key, "status", words.Status(parent.status))
	}
	return parent.Draft && !t.status.Closed(), s.underChangeable(t)
}

// gateUnderParent gates a new or moved task if its parent asks for that, unless a person has chosen for it.
func (s *Set) gateUnderParent(t *Task, in api.TaskFields) {
	if parent := s.byKey[t.Parent]; parent != nil && (!in.Gated.Given || !s.Tx.Actor.Human()) {
		t.Gated = t.Gated || parent.gatesSubtasks()
	}
}

// Reshape follows a model's change to what the children of a task amount to. They may
// now be done without anybody having approved the task's work, so they no longer finish it.
func (s *Set) Reshape(key string) {
	if t := s.byKey[key]; t != nil && !t.reshaped && !t.status.Closed() && authority.Binds(s.Tx.Actor) {
		t.reshaped = true
		s.Touch(t)
	}
}

// Reshaped reports a task to which that has happened.
func (t *State) Reshaped() bool { return t.reshaped }

// leave is Reshape for the parent of a task that is cancelled or moved away. A draft was never part of its work.
func (s *Set) leave(t *State) {
	if parent := s.byKey[t.Parent]; parent != nil && (!t.Draft || parent.Draft) {
		s.Reshape(parent.Key)
	}
}
