package task

import (
	"context"
	"slices"
	"strings"
)

// untangle drops dependencies of the new tasks until no cycle is left, for a graph that asks for that.
func (c *creation) untangle(ctx context.Context) error {
	if c.Untangled == nil {
		return nil
	}
	search, err := c.searchAround(ctx, c.tasks)
	if search == nil {
		return err
	}
	for _, t := range c.tasks {
		search.cutFrom(moment{t.Key, true}, c.dropDependency)
	}
	return nil
}

// dropDependency reports false for a link that has to stay: one to a parent or a child, a stored task's, or a locked one.
func (c *creation) dropDependency(from, to moment) bool {
	t := c.byKey[from.key]
	if from.end || !to.end || t == nil || !t.isNew {
		return false
	}
	at := slices.IndexFunc(t.Dependencies, func(d Dependency) bool { return d.Key == to.key && !d.Locked })
	if at < 0 {
		return false
	}
	t.Dependencies = slices.Delete(t.Dependencies, at, at+1)
	parked := t.status == todo
	if parked {
		t.status = backlog // it has had no status yet, so this is no step
	}
	c.Untangled(strings.TrimPrefix(t.Key, placeholder), strings.TrimPrefix(to.key, placeholder), parked)
	return true
}

// cutFrom cuts the last link that it can of each cycle that m leads to. It reports a cycle that
// a link before m has to open. Links that were cleared are forgotten, so that each is followed about once.
func (s *cycleSearch) cutFrom(m moment, cut func(from, to moment) bool) (circling bool) {
	if onPath, seen := s.onPath[m]; seen {
		return onPath
	}
	for s.onPath[m] = true; len(s.waits[m]) > 0; s.waits[m] = s.waits[m][1:] {
		if next := s.waits[m][0]; s.cutFrom(next, cut) && !cut(m, next) {
			delete(s.onPath, m)
			return true
		}
	}
	s.onPath[m] = false
	return false
}
