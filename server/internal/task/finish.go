package task

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Accept moves on tasks whose revisions were accepted, and merged if they had
// commits. Their drafts are released. Each then waits for its children, or is done.
func (s *Set) Accept(ctx context.Context, tasks ...*Task) error {
	descendants, err := s.Descendants(ctx, tasks...)
	if err != nil {
		return err
	}
	var finished []*Task
	split, approved := map[*Task]bool{}, map[*Task]bool{}
	for _, t := range tasks {
		unbuilt, err := s.Unbuilt(ctx, t)
		if err != nil {
			return err
		}
		emptied := s.emptied(t)
		// Once its plan is approved, a feature is split again with no approval.
		approved[t] = t.holdsPlan() || (t.Gated && !unbuilt)
		if s.passUp(t); s.IsFeature(t) && !unbuilt && !emptied {
			t.Land()
		}
		t.PlanApproved, t.MR.Merging, t.MR.QueuedAt = t.Gated, false, nil
		t.reshaped = t.reshaped && !t.PlanApproved // a person has seen its children as they now are
		// Only children count: it would not wait for what is left open under a closed one, and so be ready for ever.
		if split[t] = slices.ContainsFunc(s.loadedChildren(t), func(child *Task) bool { return !child.status.Closed() }); !split[t] && !emptied && !unbuilt {
			finished = append(finished, t)
		} else if err := s.Step(t, AwaitChildren); err != nil {
			return err
		}
	}
	drafters := map[*Task]*Task{}
	for _, d := range descendants {
		drafters[d] = s.drafter(d)
	}
	for _, draft := range those(descendants, func(d *Task) bool { return split[drafters[d]] }) {
		if err := s.release(draft, approved[drafters[draft]] || s.isPerson(drafters[draft].LastHolder)); err != nil {
			return err
		}
	}
	return s.close(ctx, finished, Finish)
}

// emptied reports a plan or a split whose every new step was cancelled before its approval. What was
// submitted left work to those steps, so accepting it finishes nothing.
func (s *Set) emptied(t *Task) bool {
	steps, plan := s.loadedChildren(t), t.holdsPlan() && t.MR.State != api.MRMerged
	allCancelled := len(steps) > 0 && !slices.ContainsFunc(steps, func(step *Task) bool { return step.status != cancelled })
	return (plan && allCancelled) || (t.trimmed && (allCancelled || t.workLeft))
}

// release starts a draft of an accepted submission. A person's command stays behind, unless a person submitted or approved the plan.
func (s *Set) release(draft *Task, byPerson bool) error {
	draft.Draft = false
	if draft.Command == nil || draft.Placed > 0 || byPerson {
		return s.Step(draft, Start)
	}
	s.Touch(draft)
	s.Tx.Notice(draft.Project, draft.Key, words.New("notice.command_parked"))
	return nil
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
	open, err := s.openTrees(ctx, tasks)
	if err != nil {
		return err
	}
	if err := s.mayCancel(ctx, open); err != nil {
		return err
	}
	for _, t := range tasks {
		if parent := s.byKey[t.Parent]; parent != nil && parent.status == api.StatusInReview && !t.status.Closed() {
			parent.trimmed = true
			s.Touch(parent)
		}
		s.leave(&t.State)
	}
	return s.close(ctx, open, Cancel)
}

// openTrees returns what is open among tasks and their descendants.
func (s *Set) openTrees(ctx context.Context, roots []*Task) ([]*Task, error) {
	descendants, err := s.Descendants(ctx, roots...)
	if err != nil {
		return nil, err
	}
	seen := map[*Task]bool{}
	return those(slices.Concat(roots, descendants), func(t *Task) (first bool) {
		first, seen[t] = !seen[t], true
		return first && !t.status.Closed()
	}), nil
}

// close ends open tasks with their runs and merge requests. Write expires their Asks.
func (s *Set) close(ctx context.Context, tasks []*Task, step Step) error {
	for _, t := range tasks {
		if err := t.Changeable(); err != nil {
			return err
		}
	}
	s.Touch(tasks...) // so that a parent's event comes before its children's
	if err := s.StopRuns(ctx, words.New("reason.task_"+string(transitions[step].to)), tasks...); err != nil {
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
