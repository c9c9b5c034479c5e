package task

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/task/taskdb"
)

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

// awaitOnly puts what a feature waits for in the place of its open children.
func (f *family) awaitOnly(unbuilt []*Task) {
	f.anyOpen, f.awaited, f.first = false, 0, ""
	for _, t := range unbuilt {
		f.add(t.Key, t.ID, t.status, t.Draft, false)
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
	if err := s.loadParts(ctx, parents); err != nil {
		return nil, err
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
		if s.IsFeature(parent) {
			f.awaitOnly(s.unbuilt(parent))
		}
		families[parent.Key] = f
	}
	return families, nil
}

// finishedByChildren reports a parent that needs no verification once its last child has closed.
func (s *Set) finishedByChildren(t *Task, family family) bool {
	return t.earned(family) && (!t.reshaped || !s.needsVerdict(t)) && (!t.hasCriteria() || t.landed) && t.Command == nil && !t.MR.Open()
}

// builtByChildren is the same for a feature, which then goes to review as a whole.
func (t *Task) builtByChildren(family family) bool {
	family.anyDone = family.anyDone || t.MR.Open()
	return t.earned(family) && !t.hasCriteria()
}

// earned is false where children ended by being cancelled. That is no work, and nor is the skipping that follows from it.
func (t *Task) earned(family family) bool {
	return (family.anyDone && !t.workLeft) || !family.anyCancelled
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
