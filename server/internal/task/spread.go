package task

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Spread follows the set's changes through the graph until nothing more follows
// from them: it derives why each affected task waits, finishes parents and skips
// conditional steps. It returns the tasks that it derived; the waits of those in review are for the caller to add.
func (s *Set) Spread(ctx context.Context) (reached []*Task, err error) {
	seen := map[*Task]bool{}
	err = s.Tx.As(call.Tracker, func() error {
		for len(s.touched) > 0 {
			if err := s.touchNeighbours(ctx, slices.Clone(s.touched)); err != nil {
				return err
			}
			round := s.touched
			s.touched = nil
			for _, t := range round {
				if !t.derived {
					s.derived = append(s.derived, t)
				}
				if t.touched, t.derived = false, true; !seen[t] {
					seen[t], reached = true, append(reached, t)
				}
			}
			if err := s.deriveAll(ctx, round); err != nil {
				return err
			}
		}
		return nil
	})
	return reached, err
}

// touchNeighbours touches the tasks whose waits depend on what has changed in these.
func (s *Set) touchNeighbours(ctx context.Context, changed []*Task) error {
	var closedOrReopened, above []*Task
	finished := map[*Task]bool{}
	for _, t := range changed {
		before := t.spread
		t.spread = t.State
		flipped := t.status != before.status && (t.status.Closed() || before.status.Closed())
		if flipped {
			closedOrReopened, finished[t] = append(closedOrReopened, t), t.status == done
		}
		if s.passesDown(t, &before) {
			above = append(above, t)
		}
		if before.Parent != "" && before.Parent != t.Parent {
			s.Touch(s.byKey[before.Parent])
		}
		if parent := s.byKey[t.Parent]; parent != nil && (flipped || t.Draft != before.Draft || t.Parent != before.Parent) {
			// A draft was never part of its parent's work, so its end finishes nothing.
			parent.childClosed = parent.childClosed || (flipped && t.status.Closed() && !before.Draft)
			parent.workLeft = parent.workLeft && (!finished[t] || t.Outcome == OutcomeSkipped)
			s.Touch(parent)
		}
		s.tellFeatures(t, &before)
	}
	if err := s.loadDependents(ctx, closedOrReopened); err != nil {
		return err
	}
	for _, t := range closedOrReopened {
		// Closed dependents count too, since open tasks under them inherit their dependencies.
		for _, dependent := range s.dependents[t.Key] {
			// While it waits for another, nothing under it becomes ready.
			if s.Touch(dependent); !finished[t] || !s.awaitsDependency(dependent) {
				above = append(above, dependent)
			}
		}
	}
	below, err := s.Descendants(ctx, above...)
	s.Touch(those(below, func(t *Task) bool { return !t.status.Closed() })...)
	return err
}

// passesDown reports a change in what a task's descendants inherit.
func (s *Set) passesDown(t *Task, before *State) bool {
	return t.holdsPlan() != before.holdsPlan() || !slices.Equal(t.Dependencies, before.Dependencies) || !reflect.DeepEqual(t.Override, before.Override) ||
		t.ownsBranch() != before.ownsBranch() ||
		// A waiver ends with its task, and does not reach through one that a model has placed since.
		t.Placed != before.Placed || (t.Override != nil && t.status.Closed() != before.status.Closed()) ||
		// Which of them asks about a cancelled dependency follows from this.
		(t.takeable() != before.takeable() && slices.ContainsFunc(t.Dependencies, func(d Dependency) bool { return s.statusOf(d) == cancelled }))
}

func (s *Set) loadDependents(ctx context.Context, tasks []*Task) error {
	awaited := those(tasks, func(t *Task) bool { return t.has.dependents })
	if len(awaited) == 0 {
		return nil
	}
	if err := s.Tx.NeedExclusive(); err != nil {
		return err
	}
	skippable, err := taskdb.New(s.Tx).TaskListSkippable(ctx, Keys(awaited))
	if err != nil {
		return err
	}
	// A chain of conditional steps may all be skipped, one round for each, so all that those rounds need is read now.
	const around = `t.key = any(array(select task from dependencies where depends_on = any($1) union all select unnest($2::text[]))) order by t.id`
	if _, err := s.load(ctx, brief, around, append(Keys(awaited), skippable...), skippable); err != nil {
		return err
	}
	for _, t := range awaited {
		t.has.dependents = false
	}
	for _, key := range skippable {
		s.byKey[key].has.dependents, s.byKey[key].has.children = false, false
	}
	return nil
}

// deriveAll derives the waits of one round of tasks. What it closes is touched for the next.
func (s *Set) deriveAll(ctx context.Context, round []*Task) error {
	unstarted := those(round, (*Task).unstarted)
	families, err := s.families(ctx, unstarted)
	if err != nil {
		return err
	}
	if err := cmp.Or(s.loadCancelledDependencies(ctx, unstarted), s.loadAwaitedParts(ctx, unstarted)); err != nil {
		return err
	}
	var finished, due []*Task
	for _, t := range round {
		childClosed, family := t.childClosed, families[t.Key]
		t.waits, t.held, t.wakeAt, t.question, t.childClosed = nil, false, nil, nil, false
		if s.aim(t); !t.unstarted() {
			continue
		}
		feature := s.IsFeature(t)
		if childClosed && (t.status == todo || (feature && t.status == rejected)) && !t.holdsPlan() && !family.anyOpen {
			switch signOff, err := s.awaitsSignOff(ctx, t, family); {
			case err != nil:
				return err
			case signOff:
			case feature && t.builtByChildren(family):
				t.built = true
				continue
			case !feature && s.finishedByChildren(t, family):
				finished = append(finished, t)
				continue
			}
			s.Reserve(t)
		}
		t.workLeft = t.workLeft || (family.anyDone && family.awaited == 0)
		s.deriveWaits(t, family)
		// The backlog is no shelter from a condition, since it does not hold back what is under a task.
		if t.Condition != nil && !t.held && !s.awaitsDependency(t) {
			due = append(due, t)
		}
	}
	if err := s.close(ctx, finished, Finish); err != nil {
		return err
	}
	if err := s.askAboutAttempts(ctx, unstarted); err != nil {
		return err
	}
	return s.skipUnwanted(ctx, due)
}

// skipUnwanted closes those conditional tasks, whose turn has come, for which the outcome that they run on did not occur.
func (s *Set) skipUnwanted(ctx context.Context, due []*Task) error {
	earlier := make([]string, len(due))
	for i, t := range due {
		earlier[i] = t.Condition.Task
	}
	if _, err := s.Load(ctx, earlier); err != nil {
		return err
	}
	unwanted := those(due, func(t *Task) bool { return !strings.EqualFold(s.byKey[t.Condition.Task].Outcome, t.Condition.Outcome) })
	skipped, err := s.openTrees(ctx, unwanted)
	if err != nil {
		return err
	}
	for _, t := range skipped {
		t.Outcome = OutcomeSkipped
	}
	return s.close(ctx, skipped, Finish)
}
