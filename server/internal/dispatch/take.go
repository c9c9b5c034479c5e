package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

// ErrNothing undoes a take that found nothing, so that no idempotency key is spent on it.
var ErrNothing = errors.New("nothing is ready")

// errOverdue undoes the take of a task that has a wait whose time is up, and which the sweeper has yet to end.
var errOverdue = errors.New("a wait is overdue")

// take serves every caller alike. Takes run side by side: each locks one task or one wanted run, and changes no other.
func (d *Dispatcher) take(ctx context.Context, c *call.Call, in api.TaskTakeInput) (taken api.Taken, err error) {
	if len(in.Kinds) == 0 {
		in.Kinds = []api.RunKind{api.RunWork}
	}
	if err := NoteTakes(ctx, c, in.Kinds...); err != nil {
		return taken, err
	}
	want := Want{Member: c.Actor.Member, Kinds: in.Kinds, Project: strings.ToUpper(in.Project), RoutedOnly: in.RoutedOnly, CommandsOnly: in.CommandsOnly}
	err = d.Await(ctx, c, want, in.WaitSeconds, func() (key string, err error) {
		try := func(tx *call.Tx) (api.Taken, error) { return takeOnce(ctx, tx, in) }
		for taken, err = call.Commit(ctx, c, call.Shared, try); errors.Is(err, errOverdue); {
			if err = d.pipeline.System(ctx, func(tx *call.Tx) error { return endOverdue(ctx, tx) }); err == nil {
				taken, err = call.Commit(ctx, c, call.Shared, try)
			}
		}
		if err != nil {
			return "", err
		}
		return taken.Task.Key, nil
	})
	return taken, err
}

func takeOnce(ctx context.Context, tx *call.Tx, in api.TaskTakeInput) (none api.Taken, err error) {
	set := task.Open(tx)
	t, r, err := choose(ctx, set, in)
	if err != nil {
		return none, err
	}
	if err := review.Save(ctx, set); err != nil {
		return none, err
	}
	r, err = run.Start(ctx, tx, r, in.LeaseSeconds)
	return api.Taken{Task: new(set.Show(t)), Run: &r.Run}, err
}

// choose finds the task and describes its run. Judging comes first, since it finishes work that is already paid for.
func choose(ctx context.Context, set *task.Set, in api.TaskTakeInput) (t *task.Task, r run.Run, err error) {
	projects, err := openProjects(ctx, set.Tx, in)
	if err != nil {
		return nil, r, err
	}
	var named *task.Task
	var key string
	if in.Task != "" {
		if named, err = set.Lock(ctx, in.Task); err != nil {
			return nil, r, err
		}
		if key = named.Key; !slices.Contains(projects, named.Project) {
			return nil, r, refusal(named, whyClosed(set.Tx, named.Project))
		}
	} else if len(projects) == 0 {
		return nil, r, ErrNothing
	}
	if t, r, err = review.Claim(ctx, set, in.Kinds, projects, key); t != nil || err != nil {
		return t, r, err
	}
	if t, err = chooseWork(ctx, set, in, projects, named); err != nil {
		return nil, r, err
	}
	r, err = set.Hold(ctx, t)
	return t, r, err
}

func chooseWork(ctx context.Context, set *task.Set, in api.TaskTakeInput, projects []string, named *task.Task) (t *task.Task, err error) {
	works := slices.Contains(in.Kinds, api.RunWork)
	switch {
	case named == nil:
		if works {
			t, err = set.Next(ctx, projects, in)
		}
		if t == nil && err == nil {
			err = ErrNothing
		}
		return t, err
	case set.Overdue(named):
		return nil, errOverdue
	case !works:
		return nil, refusal(named, "It wants no such run from you.")
	case in.CommandsOnly && named.Command == nil:
		return nil, refusal(named, "It has no command.")
	}
	if why := set.WhyNot(named); why != "" {
		return nil, refusal(named, why)
	}
	return named, nil
}

// openProjects lists the projects that a take may look in.
func openProjects(ctx context.Context, tx *call.Tx, in api.TaskTakeInput) ([]string, error) {
	only, err := tx.ProjectFilter(in.Project)
	if err != nil {
		return nil, err
	}
	projects, _, err := budget.OpenProjects(ctx, tx)
	return slices.DeleteFunc(projects, func(key string) bool { return only != "" && in.Task == "" && key != only }), err
}

func whyClosed(tx *call.Tx, project string) string {
	for _, hold := range []*api.Wait{tx.Roster.MemberHold(tx.Actor.Name, tx.Today(), tx.Now()), tx.Roster.ProjectHold(project, tx.Today())} {
		if hold != nil {
			return hold.Text
		}
	}
	return "Today's budget is used up."
}

func refusal(t *task.Task, why string) error {
	return api.Errorf(api.CodeConflict, "%s cannot be taken. %s", t.Key, why)
}

// NoteTakes records the kinds of run that an agent asks for, which tells
// whether anybody reviews. The call then starts again under the new roster.
func NoteTakes(ctx context.Context, c *call.Call, kinds ...api.RunKind) error {
	added := slices.DeleteFunc(slices.Clone(kinds), func(kind api.RunKind) bool { return slices.Contains(c.Actor.Takes, kind) })
	if len(added) == 0 || c.Actor.Kind != api.KindAgent {
		return nil
	}
	return c.Pipeline.System(ctx, func(tx *call.Tx) error {
		roster.AddTakes(tx.Tx, c.Actor.Name, added)
		return Reconcile(ctx, tx)
	})
}
