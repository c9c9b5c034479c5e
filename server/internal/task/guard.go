package task

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// facts is what package authority needs to know of a task, but for its policy.
func (s *Set) facts(t *Task) authority.Task {
	return authority.Task{
		Task: t.withTexts(t.card()), New: t.isNew, GatesSubtasks: t.gatesSubtasks(), PlanApproved: t.PlanApproved,
		Conditional: t.Condition != nil, Skipped: t.Condition != nil && t.Outcome == OutcomeSkipped,
		ForPerson: s.isPerson(t.Assignee) || s.isPerson(t.Holder), Locked: t.LockedDependsOn(),
		Stricter: t.Override.AsksMore(s.Tx.Roster.Projects[t.Project].Policy) || (t.Advice && t.Override.AsksApproval()),
	}
}

func (s *Set) isPerson(name string) bool {
	member := s.Tx.Roster.Members[name]
	return member != nil && member.Kind == api.KindHuman
}

func (s *Set) subject(t *Task) authority.Subject {
	subject := authority.Subject{Task: s.facts(t), Ancestors: make([]authority.Task, len(t.Ancestors))}
	for i, ancestor := range s.ancestors(&t.State) {
		subject.Ancestors[i] = s.facts(ancestor)
	}
	project, layers := s.layers(t)
	subject.Needs, subject.Unwaived = authority.Policy(project, layers), authority.Unwaived(project, layers)
	return subject
}

// May judges an act of the actor's on stored tasks.
func (s *Set) May(ctx context.Context, act authority.Act, keys ...string) error {
	if !authority.Binds(s.Tx.Actor) {
		return nil
	}
	tasks, err := s.Load(ctx, keys)
	if err != nil {
		return err
	}
	return s.may(ctx, act, tasks...)
}

// may comes before the act changes the tasks.
func (s *Set) may(ctx context.Context, act authority.Act, tasks ...*Task) error {
	if !authority.Binds(s.Tx.Actor) {
		return nil
	}
	subjects := make([]authority.Subject, len(tasks))
	for i, t := range tasks {
		subjects[i] = s.subject(t)
	}
	return authority.May(s.Tx.Actor, subjects, s.commandFinder(ctx), act)
}

func (s *Set) mayCancel(ctx context.Context, tasks []*Task) error {
	if !authority.Binds(s.Tx.Actor) {
		return nil
	}
	act := authority.Cancel
	for i := 0; i < len(tasks) && act == authority.Cancel; i++ {
		act = authority.Cancelling(s.subject(tasks[i]))
	}
	return s.may(ctx, act, tasks...)
}

func (s *Set) mayEdit(ctx context.Context, edit authority.Edit) error {
	if !authority.Binds(s.Tx.Actor) {
		return nil
	}
	return authority.May(s.Tx.Actor, []authority.Subject{edit.Before}, s.commandFinder(ctx), edit.Acts()...)
}

// commandFinder searches the stored graph, and remembers the tasks that it has cleared.
func (s *Set) commandFinder(ctx context.Context) authority.CommandFinder {
	return func(protection authority.Protection, keys []string) (string, error) {
		keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return s.byKey[key].lacks&protection != 0 })
		if len(keys) == 0 {
			return "", nil
		}
		if err := s.Tx.NeedExclusive(); err != nil {
			return "", err
		}
		command, err := taskdb.New(s.Tx).TaskCommandAwaiting(ctx, keys, protection == authority.BeforeCommand, s.Tx.Actor.Name)
		if !store.Missing(err) {
			if err == nil && !s.Tx.Actor.Sees(command.Project) {
				return "A task of another project", nil
			}
			return command.Key, err
		}
		for _, key := range keys {
			s.byKey[key].lacks |= protection
		}
		return "", nil
	}
}
