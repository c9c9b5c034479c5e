package task

import (
	"cmp"
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
)

// reframe follows an edit that may have changed a task's links, or which feature it and those under it belong to, and
// refuses a cycle. begun says that some of them have begun, and now belong to another feature or to none.
func (s *Set) reframe(ctx context.Context, t *Task, before *State) (begun bool, err error) {
	was, is := s.featureAbove(before), s.featureAbove(&t.State)
	movesItself := was != is || (is != nil && (t.Command == nil) != (before.Command == nil))
	if before.ownsBranch() {
		was = cmp.Or(was, t)
	}
	if t.ownsBranch() {
		is = cmp.Or(is, t)
	}
	linked := []*Task{t}
	if movesItself || was != is {
		tree, err := s.reframeTree(ctx, t, before)
		if err != nil {
			return false, err
		}
		if is != nil && slices.ContainsFunc(tree, func(step *Task) bool { return step.Condition != nil && !step.status.Closed() }) {
			if err := s.may(ctx, authority.SpareVerdict, t); err != nil {
				return false, err
			}
		}
		begun = slices.ContainsFunc(tree, func(part *Task) bool { return part.begun() && (part != t || movesItself) })
		linked = s.withDependents(tree)
	} else if slices.Equal(t.Dependencies, before.Dependencies) && t.Parent == before.Parent {
		return false, nil
	}
	changed, err := s.imply(ctx, linked)
	if err != nil {
		return false, err
	}
	_ = s.Tx.As(call.Tracker, func() error {
		s.Touch(changed...)
		return nil
	})
	return begun, s.refuseCycle(ctx, append(changed, t))
}

// reframeTree readies a task and what lies under it for another feature, and loads what depends on them.
func (s *Set) reframeTree(ctx context.Context, t *Task, before *State) ([]*Task, error) {
	switch {
	case t.Command != nil && before.Command == nil && t.begun():
		return nil, words.Refuse(api.CodeConflict, "task.command_on_feature", "task", t.Key)
	case t.ownsBranch() && t.MR.Open() && t.MR.Branch != mr.Branch(t.Key):
		return nil, words.Refuse(api.CodeConflict, "task.manual_pull", "task", t.Key)
	}
	descendants, err := s.Descendants(ctx, t)
	for i := 0; i < len(descendants) && err == nil; i++ {
		err = cmp.Or(descendants[i].Changeable(), s.setAncestors(descendants[i]))
	}
	if err != nil {
		return nil, err
	}
	tree := append([]*Task{t}, descendants...)
	return tree, s.loadDependents(ctx, tree)
}

func (t *State) begun() bool { return t.LastHolder != "" || t.MR.Exists() || t.status == done }

// partsChangeable refuses to end a feature while a merge into its branch is in flight.
func (s *Set) partsChangeable(t *Task, descendants []*Task) (err error) {
	for i := 0; i < len(descendants) && err == nil && s.IsFeature(t); i++ {
		err = descendants[i].Changeable()
	}
	return err
}

func (s *Set) withDependents(tasks []*Task) []*Task {
	all, seen := slices.Clone(tasks), map[*Task]bool{}
	for _, t := range tasks {
		all = append(all, s.dependents[t.Key]...)
	}
	return those(all, func(t *Task) (first bool) {
		first, seen[t] = !seen[t], true
		return first
	})
}

// imply makes tasks that depend on a part of a feature, and are not in that feature, wait for the feature too.
// As a dependency that takes part in every rule for waits and cycles. It returns the tasks that it has changed.
func (s *Set) imply(ctx context.Context, tasks []*Task) (changed []*Task, err error) {
	var keys []string
	for _, t := range tasks {
		keys = append(keys, t.DependsOn()...)
	}
	if _, err := s.Load(ctx, keys); err != nil {
		return nil, err
	}
	for _, t := range tasks {
		all := given(t.Dependencies)
		for _, key := range t.DependsOn() {
			feature := s.FeatureOf(s.byKey[key])
			if feature != nil && feature != t && !slices.Contains(t.Ancestors, feature.Key) &&
				!slices.ContainsFunc(all, func(d Dependency) bool { return d.Key == feature.Key }) {
				all = append(all, Dependency{Key: feature.Key, Implied: true, Status: feature.status})
			}
		}
		if before := t.State; !slices.Equal(all, t.Dependencies) {
			if t.Dependencies, changed = all, append(changed, t); !t.isNew {
				s.index(t, &before)
			}
		}
	}
	return changed, nil
}

// given leaves out the implied dependencies.
func given(dependencies []Dependency) []Dependency {
	return slices.DeleteFunc(slices.Clone(dependencies), func(d Dependency) bool { return d.Implied })
}

// loadImplying loads the dependencies that make tasks, or their ancestors, wait for a feature.
func (s *Set) loadImplying(ctx context.Context, tasks []*Task) error {
	var keys []string
	for _, t := range tasks {
		for _, owner := range s.lineage(t) {
			if slices.ContainsFunc(owner.Dependencies, func(d Dependency) bool { return d.Implied || s.statusOf(d) == cancelled }) {
				keys = append(keys, owner.DependsOn()...)
			}
		}
	}
	_, err := s.Load(ctx, keys)
	return err
}

// abandoned reports a task whose work will never reach a dependent: it was cancelled, or its feature was.
func (s *Set) abandoned(t, dependent *Task) bool {
	feature := s.FeatureOf(t)
	return t.status == cancelled || (feature != nil && feature.status == cancelled && !slices.Contains(dependent.Ancestors, feature.Key))
}
