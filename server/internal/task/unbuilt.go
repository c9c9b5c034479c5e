package task

import (
	"context"
	"slices"
)

// Unbuilt reports a feature that still has parts to wait for.
func (s *Set) Unbuilt(ctx context.Context, t *Task) (bool, error) {
	if !s.IsFeature(t) {
		return false, nil
	}
	err := s.loadParts(ctx, []*Task{t})
	return err == nil && len(s.unbuilt(t)) > 0, err
}

// loadParts loads what unbuilt reads, for those of the tasks that are features.
func (s *Set) loadParts(ctx context.Context, tasks []*Task) error {
	features := those(tasks, s.IsFeature)
	if unread := those(features, func(t *Task) bool { return t.has.children && !t.partsRead }); len(unread) > 0 {
		const open = "t.ancestors && $1 and t.parent is not null and t.status not in ('done', 'cancelled') order by t.id"
		if _, err := s.load(ctx, brief, open, Keys(unread)); err != nil {
			return err
		}
	}
	var parts []*Task
	for _, feature := range features {
		feature.partsRead, parts = true, append(parts, s.openUnder(feature)...)
	}
	return s.loadAwaitedParts(ctx, parts)
}

// openUnder lists the open tasks that the set has under one, parents before their children.
func (s *Set) openUnder(t *Task) (open []*Task) {
	for _, child := range s.loadedChildren(t) {
		if !child.status.Closed() {
			open = append(open, child)
		}
		open = append(open, s.openUnder(child)...)
	}
	return open
}

// unbuilt lists the topmost of the open tasks under a feature that have to close before it goes to review.
// The others cannot: they are commands that wait for it to land, and whatever waits for those.
func (s *Set) unbuilt(feature *Task) []*Task {
	later := map[*Task]bool{}
	var isLater func(*Task) bool
	isLater = func(t *Task) bool {
		if t == nil || t.status.Closed() || t.Draft || s.featureAbove(&t.State) != feature {
			return false
		}
		if _, known := later[t]; !known {
			later[t] = s.landingAwaited(t) != nil || slices.ContainsFunc(s.loadedChildren(t), isLater) ||
				slices.ContainsFunc(s.dependenciesWithin(t, feature), func(key string) bool { return isLater(s.byKey[key]) })
		}
		return later[t]
	}
	return those(s.openUnder(feature), func(t *Task) bool {
		parent := s.byKey[t.Parent]
		return !isLater(t) && (parent == feature || parent.status.Closed() || isLater(parent))
	})
}

// landingAwaited returns the feature that has to land before a command under it may run, or nil. A command
// runs on the base branch, so one that follows any part would otherwise run without it, and before its approval.
func (s *Set) landingAwaited(t *Task) *Task {
	if t.Command == nil {
		return nil
	}
	feature := s.featureAbove(&t.State)
	isPart := func(key string) bool { return s.FeatureOf(s.byKey[key]) == feature }
	if feature != nil && (t.has.children || len(s.loadedChildren(t)) > 0 || slices.ContainsFunc(s.dependenciesWithin(t, feature), isPart)) {
		return feature
	}
	return nil
}

// loadAwaitedParts loads what landingAwaited reads.
func (s *Set) loadAwaitedParts(ctx context.Context, tasks []*Task) error {
	var keys []string
	for _, t := range those(tasks, func(t *Task) bool { return t.Command != nil }) {
		if feature := s.featureAbove(&t.State); feature != nil {
			keys = append(keys, s.dependenciesWithin(t, feature)...)
		}
	}
	_, err := s.Load(ctx, keys)
	return err
}

// dependenciesWithin lists a task's dependencies, with those that it inherits from below its feature.
func (s *Set) dependenciesWithin(t, feature *Task) (keys []string) {
	for _, owner := range s.lineage(t)[len(feature.Ancestors)+1:] {
		keys = append(keys, owner.DependsOn()...)
	}
	return keys
}
