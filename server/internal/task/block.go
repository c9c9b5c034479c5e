package task

import (
	"cmp"
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
)

// maxDependencies is as many as task.update can send again.
const maxDependencies = 200

// BlockOn makes a task that its holder gives back wait for others. Each must be open, or the task would be ready again at once.
func (s *Set) BlockOn(ctx context.Context, t *Task, names []string) error {
	if err := cmp.Or(t.Changeable(), s.may(ctx, authority.AddDependency, t)); err != nil {
		return err
	}
	keys := t.DependsOn()
	for _, name := range names {
		other, err := s.relative(ctx, "blocked_on", name)
		if err != nil {
			return err
		}
		if other.status.Closed() {
			return words.Invalid("blocked_on", "task.closed_blocker", "task", other.Key, "status", words.Status(other.status))
		}
		if !slices.Contains(keys, other.Key) {
			keys = append(keys, other.Key)
		}
	}
	if len(keys) > maxDependencies {
		return words.Invalid("blocked_on", "task.many_dependencies", "limit", maxDependencies)
	}
	before := &Task{State: t.State, Texts: t.Texts}
	s.Touch(t)
	if err := s.underChangeable(t); err != nil {
		return err
	}
	if _, err := s.relink(ctx, t, &before.State, api.TaskFields{DependsOn: api.Set(keys)}); err != nil {
		return err
	}
	return s.outdateAround(ctx, t, before, true)
}

// ParkStopped moves a task whose run was just stopped to the backlog. Unlike Move, it takes rework too.
func (s *Set) ParkStopped(ctx context.Context, t *Task) error {
	before := t.State
	// It will come back as todo, and a split must still be no answer to the rejection.
	t.reshaped, t.ReservedUntil = t.reshaped || t.status == rejected, nil
	if err := cmp.Or(s.may(ctx, authority.Park, t), s.Step(t, Park)); err != nil {
		return err
	}
	return s.outdatePlans(ctx, &before)
}
