package task

import (
	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
)

// facts is what package authority needs to know of a task.
func (t *Task) facts() authority.Task {
	return authority.Task{
		Key: t.Key, Parent: t.Parent, Holder: t.Holder, Assignee: t.Assignee, Status: t.status, New: t.isNew, Draft: t.Draft,
		Gated: t.Gated, GatesSubtasks: t.gatesSubtasks(), PlanApproved: t.PlanApproved,
		Skipped: t.Condition != nil && t.Outcome == OutcomeSkipped, Command: t.Command, Locked: t.LockedDependsOn(),
	}
}

func (s *Set) factsAbove(t *State) []authority.Task {
	above := make([]authority.Task, len(t.Ancestors))
	for i, ancestor := range s.ancestors(t) {
		above[i] = ancestor.facts()
	}
	return above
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
	stored := those(s.ancestors(&t.State), func(a *Task) bool { return !a.isNew })
	if len(stored) == 0 {
		return false, nil
	}
	parent := stored[len(stored)-1]
	if parent.status.Closed() && !t.status.Closed() {
		return false, api.Errorf(api.CodeConflict, "%s is %s; move it to todo before giving it children", parent.Key, parent.status)
	}
	return parent.Draft && !t.status.Closed(), s.underChangeable(t)
}

// gateUnderParent gates a new or moved task if its parent asks for that, unless a person has chosen for it.
func (s *Set) gateUnderParent(t *Task, in api.TaskFields) {
	if parent := s.byKey[t.Parent]; parent != nil && (!in.Gated.Given || !s.Tx.Actor.Human()) {
		t.Gated = t.Gated || parent.gatesSubtasks()
	}
}
