package task

import (
	"context"
	"slices"
)

// What becomes of tasks when something that they refer to is erased.

// LoseFiles follows the purge of files that these tasks had. Verdicts so far were given on a revision with those files.
func (s *Set) LoseFiles(ctx context.Context, keys []string) error {
	tasks, err := s.LoadWhole(ctx, slices.Compact(slices.Sorted(slices.Values(keys))))
	for i := 0; i < len(tasks) && err == nil; i++ {
		t := tasks[i]
		s.Touch(t)
		if t.Announce(); t.status == inReview {
			err = s.outdate(ctx, t)
		}
	}
	return err
}

// Unassign takes a member's name off the open tasks that are assigned to it.
func (s *Set) Unassign(ctx context.Context, member string) error {
	tasks, err := s.load(ctx, brief, "t.assignee = $1 and t.status not in ('done', 'cancelled') order by t.id", member)
	for _, t := range tasks {
		t.Assignee = ""
	}
	s.Touch(tasks...)
	return err
}

// DropDependenciesOn removes other projects' dependencies on a project's tasks. It returns the open tasks that still waited for one.
func (s *Set) DropDependenciesOn(ctx context.Context, project string) (released []*Task, err error) {
	dependents, err := s.loadOutsideDependents(ctx, project)
	for _, t := range dependents {
		inside := func(d Dependency) bool { return projectOf(d.Key) == project }
		if !t.status.Closed() && slices.ContainsFunc(t.Dependencies, func(d Dependency) bool { return inside(d) && s.statusOf(d) != done }) {
			released = append(released, t)
		}
		t.Dependencies = slices.DeleteFunc(slices.Clone(t.Dependencies), inside)
	}
	s.Touch(dependents...)
	return released, err
}
