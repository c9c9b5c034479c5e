package task

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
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
	if err := s.loadCancelledDependencies(ctx, unstarted); err != nil {
		return err
	}
	var finished, due []*Task
	for _, t := range round {
		childClosed, family := t.childClosed, families[t.Key]
		t.waits, t.held, t.wakeAt, t.question, t.childClosed = nil, false, nil, nil, false
		if !t.unstarted() {
			continue
		}
		if childClosed && t.status == todo && !t.holdsPlan() && !family.anyOpen {
			signOff, err := s.awaitsSignOff(ctx, t, family)
			if err != nil {
				return err
			}
			if !signOff && s.finishedByChildren(t, family) {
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

// finishedByChildren reports a parent that needs no verification once its last child has closed.
func (s *Set) finishedByChildren(t *Task, family family) bool {
	// Cancelling is no work, and nor is the skipping that follows from it.
	earned := (family.anyDone && !t.workLeft) || !family.anyCancelled
	return earned && (!t.reshaped || !s.needsVerdict(t)) && !t.hasCriteria() && t.Command == nil && !t.MR.Open()
}

// awaitsSignOff reports a person's task that holds a command back, and has a subtask that a model put there.
// The command may be younger than that subtask, so refusing the model is not enough.
func (s *Set) awaitsSignOff(ctx context.Context, t *Task, family family) (bool, error) {
	if !family.anyPlaced || !s.isPerson(t.Assignee) {
		return false, nil
	}
	command, err := s.commandFinder(ctx)(authority.BeforeCommand, []string{t.Key})
	return command != "", err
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

// family sums up a task's children.
type family struct {
	// anyDone leaves out the steps that were skipped.
	anyOpen, anyDone, anyCancelled bool
	// anyPlaced says that a model added, moved or reopened one.
	anyPlaced bool
	// awaited counts the open children that are no drafts, and first is the oldest of them.
	awaited int
	first   string
	firstID int64
}

func (f *family) add(key string, id int64, status api.Status, draft, skipped bool) {
	f.anyOpen, f.anyCancelled = f.anyOpen || !status.Closed(), f.anyCancelled || status == cancelled
	f.anyDone = f.anyDone || (status == done && !skipped)
	if status.Closed() || draft {
		return
	}
	if f.awaited++; f.first == "" || id < f.firstID {
		f.first, f.firstID = key, id
	}
}

// families reads a little of each stored child, once, and takes the set's own copy where it has one.
func (s *Set) families(ctx context.Context, parents []*Task) (map[string]family, error) {
	if unread := those(parents, func(t *Task) bool { return t.has.children && s.storedChildren[t.Key] == nil }); len(unread) > 0 {
		rows, err := taskdb.New(s.Tx).TaskListChildren(ctx, Keys(unread))
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			s.storedChildren[row.Parent] = append(s.storedChildren[row.Parent], row)
		}
	}
	families := map[string]family{}
	for _, parent := range parents {
		var f family
		if stored := s.storedChildren[parent.Key]; len(stored) > 0 {
			stored = slices.DeleteFunc(stored, func(row taskdb.TaskListChildrenRow) bool { return s.byKey[row.Key] != nil })
			for _, row := range stored {
				f.anyPlaced = f.anyPlaced || row.Placed > 0
				f.add(row.Key, row.ID, api.Status(row.Status), row.Draft, row.Outcome == OutcomeSkipped)
			}
			s.storedChildren[parent.Key] = stored
		}
		for _, child := range s.children[parent.Key] {
			if child.Parent == parent.Key {
				f.anyPlaced = f.anyPlaced || child.Placed > 0
				f.add(child.Key, child.ID, child.status, child.Draft, child.Outcome == OutcomeSkipped)
			}
		}
		families[parent.Key] = f
	}
	return families, nil
}
