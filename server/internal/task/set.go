package task

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Set holds the tasks of one transaction. Every load of a key gives the same
// *Task, and a task's ancestors are always loaded with it.
type Set struct {
	Tx *call.Tx

	byKey map[string]*Task
	// children and dependents index the loaded tasks. They keep links that have since been removed.
	children, dependents map[string][]*Task
	// storedChildren holds what was read of the children that are not loaded.
	storedChildren map[string][]taskdb.TaskListChildrenRow
	// touched have yet to be spread and derived, and derived have yet to be written.
	touched, derived []*Task
	// attachments holds the files of new tasks, which are stored after them.
	attachments map[*Task][]string
}

// Open returns an empty set.
func Open(tx *call.Tx) *Set {
	return &Set{
		Tx: tx, byKey: map[string]*Task{}, children: map[string][]*Task{}, dependents: map[string][]*Task{},
		storedChildren: map[string][]taskdb.TaskListChildrenRow{}, attachments: map[*Task][]string{},
	}
}

// Touch says that a task has changed, or that something which it waits for may have.
func (s *Set) Touch(tasks ...*Task) {
	for _, t := range tasks {
		if !t.touched && !t.derived {
			t.actor = s.Tx.Actor
		}
		if !t.touched {
			t.touched, s.touched = true, append(s.touched, t)
		}
	}
}

// Announce gives a touched task an event whether or not it shows a change.
func (t *Task) Announce() { t.announce = true }

// Lock is Find for a write that may be Shared. It first waits for any other that has the task.
func (s *Set) Lock(ctx context.Context, key string) (*Task, error) {
	if s.Tx.Shared() {
		// A statement of its own, so that the load sees all that the other wrote.
		s.Tx.Queue("select from tasks where key = $1 for no key update", normal(key))
	}
	t, err := s.Find(ctx, key)
	if err == nil {
		t.locked = true
	}
	return t, err
}

func normal(key string) string { return strings.ToUpper(strings.TrimSpace(key)) }

// Find loads the whole of a task that the actor sees, by its key in any letter case.
func (s *Set) Find(ctx context.Context, name string) (*Task, error) {
	key := normal(name)
	if t := s.byKey[key]; t == nil || !t.whole {
		if _, err := s.load(ctx, whole, "t.key = $1", key); err != nil {
			return nil, err
		}
	}
	if t := s.byKey[key]; t != nil && s.Tx.Actor.Sees(t.Project) {
		return t, nil
	}
	return nil, words.Refuse(api.CodeNotFound, "task.not_found", "task", name)
}

// Load loads those of the tasks that exist, in the order of keys, whoever the actor is. It leaves out their texts.
func (s *Set) Load(ctx context.Context, keys []string) ([]*Task, error) {
	return s.loadKeys(ctx, brief, keys)
}

// Loaded returns a task that the set holds already, or nil.
func (s *Set) Loaded(key string) *Task { return s.byKey[key] }

// LoadWhole is Load with the texts.
func (s *Set) LoadWhole(ctx context.Context, keys []string) ([]*Task, error) {
	return s.loadKeys(ctx, whole, keys)
}

func (s *Set) loadKeys(ctx context.Context, extent extent, keys []string) ([]*Task, error) {
	missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		t := s.byKey[key]
		return t != nil && (t.whole || !extent.texts)
	})
	if len(missing) > 0 {
		if _, err := s.load(ctx, extent, "t.key = any($1)", missing); err != nil {
			return nil, err
		}
	}
	tasks := make([]*Task, 0, len(keys))
	for _, key := range keys {
		if t := s.byKey[key]; t != nil {
			tasks = append(tasks, t)
		}
	}
	return tasks, nil
}

// TouchKeys loads and touches tasks.
func (s *Set) TouchKeys(ctx context.Context, keys []string) error {
	tasks, err := s.Load(ctx, keys)
	s.Touch(tasks...)
	return err
}

// TouchDue touches a batch of the tasks that have a wait whose time is up.
func (s *Set) TouchDue(ctx context.Context) error {
	due, err := s.load(ctx, brief, "t.wake_at <= $1 order by t.wake_at limit 1000", s.Tx.Now())
	s.Touch(due...)
	return err
}

// Descendants loads everything under the roots, parents before their children.
func (s *Set) Descendants(ctx context.Context, roots ...*Task) ([]*Task, error) {
	if parents := those(roots, func(t *Task) bool { return t.has.children }); len(parents) > 0 {
		if err := s.Tx.NeedExclusive(); err != nil {
			return nil, err
		}
		if _, err := s.load(ctx, brief, "t.ancestors && $1 and t.parent is not null order by t.id", Keys(parents)); err != nil {
			return nil, err
		}
	}
	var found []*Task
	seen := map[*Task]bool{}
	for level := roots; len(level) > 0; {
		start := len(found)
		for _, parent := range level {
			for _, child := range s.loadedChildren(parent) {
				if !seen[child] {
					seen[child], found = true, append(found, child)
				}
			}
		}
		level = found[start:]
	}
	return found, nil
}

func (s *Set) loadedChildren(parent *Task) []*Task {
	return those(s.children[parent.Key], func(child *Task) bool { return child.Parent == parent.Key })
}

// ancestors returns a task's, the root first.
func (s *Set) ancestors(t *State) []*Task {
	found := make([]*Task, len(t.Ancestors))
	for i, key := range t.Ancestors {
		found[i] = s.byKey[key]
	}
	return found
}

func (s *Set) statusOf(d Dependency) api.Status {
	if t := s.byKey[d.Key]; t != nil {
		return t.status
	}
	return d.Status
}

// index records a task's links that before lacked.
func (s *Set) index(t *Task, before *State) {
	if t.Parent != "" && t.Parent != before.Parent {
		s.children[t.Parent] = append(s.children[t.Parent], t)
	}
	for _, d := range t.Dependencies {
		if !slices.Contains(before.Dependencies, d) {
			s.dependents[d.Key] = append(s.dependents[d.Key], t)
		}
	}
}
