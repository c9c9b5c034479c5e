package task

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
)

// Accept moves on tasks whose revisions were accepted, and merged if they had
// commits. Their drafts are released. Each then waits for its children, or is done.
func (s *Set) Accept(ctx context.Context, tasks ...*Task) error {
	descendants, err := s.Descendants(ctx, tasks...)
	if err != nil {
		return err
	}
	var finished []*Task
	split := map[*Task]bool{}
	for _, t := range tasks {
		t.PlanApproved, t.MR.Merging, t.MR.QueuedAt = t.Gated, false, nil
		// Only children count: it would not wait for what is left open under a closed one, and so be ready for ever.
		if split[t] = slices.ContainsFunc(s.loadedChildren(t), func(child *Task) bool { return !child.status.Closed() }); !split[t] {
			finished = append(finished, t)
		} else if err := s.Step(t, AwaitChildren); err != nil {
			return err
		}
	}
	for _, draft := range those(descendants, func(d *Task) bool { return split[s.drafter(d)] }) {
		draft.Draft = false
		if err := s.Step(draft, Start); err != nil {
			return err
		}
	}
	return s.close(ctx, finished, Finish)
}

// drafter returns the task whose submission releases a draft: its nearest ancestor that is none. It is nil for any other task.
func (s *Set) drafter(t *Task) *Task {
	for _, ancestor := range slices.Backward(s.ancestors(&t.State)) {
		if t.Draft && !ancestor.Draft {
			return ancestor
		}
	}
	return nil
}

// HasDrafts reports whether a task has children that are drafts.
func (s *Set) HasDrafts(ctx context.Context, t *Task) (bool, error) {
	_, err := s.Descendants(ctx, t)
	return slices.ContainsFunc(s.loadedChildren(t), func(child *Task) bool { return child.Draft }), err
}

// Cancel cancels tasks and what is open under them.
func (s *Set) Cancel(ctx context.Context, tasks ...*Task) error {
	_, err := s.closeTrees(ctx, tasks, Cancel)
	return err
}

// closeTrees closes tasks together with their open descendants, and returns all that it closed.
func (s *Set) closeTrees(ctx context.Context, roots []*Task, step Step) ([]*Task, error) {
	descendants, err := s.Descendants(ctx, roots...)
	if err != nil {
		return nil, err
	}
	seen := map[*Task]bool{}
	open := those(slices.Concat(roots, descendants), func(t *Task) (first bool) {
		first, seen[t] = !seen[t], true
		return first && !t.status.Closed()
	})
	return open, s.close(ctx, open, step)
}

// close ends open tasks with their runs and merge requests. Write expires their Asks.
func (s *Set) close(ctx context.Context, tasks []*Task, step Step) error {
	for _, t := range tasks {
		if err := t.Changeable(); err != nil {
			return err
		}
	}
	s.Touch(tasks...) // so that a parent's event comes before its children's
	if err := s.StopRuns(ctx, "the task is "+string(transitions[step].to), tasks...); err != nil {
		return err
	}
	for _, t := range tasks {
		if err := s.Step(t, step); err != nil {
			return err
		}
		t.Draft, t.ReservedUntil, t.BackoffUntil, t.MR.QueuedAt = false, nil, nil, nil
		s.CloseMR(t)
	}
	return nil
}

// CloseMR closes the task's merge request, if it is open.
func (s *Set) CloseMR(t *Task) {
	if t.MR.Open() {
		t.MR.State = api.MRClosed
		s.AnnounceMR(t, api.EventMRUpdated)
	}
}

// AnnounceMR follows a change to what the task's merge request shows.
func (s *Set) AnnounceMR(t *Task, event api.EventType) {
	s.Tx.Emit(api.Event{Type: event, Project: t.Project, Task: t.Key, Data: api.EventData{MR: t.MR.Shown()}})
	s.Touch(t)
}
