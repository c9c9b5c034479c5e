package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

// ErrNothing undoes a take that found nothing, so that no idempotency key is spent on it.
var ErrNothing = errors.New("nothing is ready")

var (
	// errOverdue undoes the take of a task that has a wait whose time is up, and which the sweeper has yet to end.
	errOverdue = errors.New("a wait is overdue")
	// errNewKinds undoes a take of kinds, or of a choice of work, that the agent has never asked for.
	errNewKinds = errors.New("the kinds are not noted yet")
)

// take serves every caller alike. Takes run side by side: each locks one task or one wanted run, and changes no other.
func take(ctx context.Context, tx *call.Tx, in api.TaskTakeInput) (none api.Taken, err error) {
	if in.Kinds = kindsOf(in); len(newKinds(tx.Actor, in.Kinds)) > 0 || widens(tx.Roster, tx.Actor, in) || restates(tx.Roster, tx.Actor, in) {
		return none, errNewKinds
	}
	return takeNoted(ctx, tx, in)
}

// takeNoted serves a take that waits. It may be older than the agent's role, so it teaches the roster nothing more.
func takeNoted(ctx context.Context, tx *call.Tx, in api.TaskTakeInput) (none api.Taken, err error) {
	in.Kinds = kindsOf(in)
	set := task.Open(tx)
	if in.Start {
		if err := start(ctx, set, in.Task); err != nil {
			return none, err
		}
	}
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
	projects, err := openProjects(set.Tx, in)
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
	r, err = set.Hold(t)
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
		return nil, refusal(named, words.New("take.no_such_run"))
	case in.CommandsOnly && named.Command == nil:
		return nil, refusal(named, words.New("take.no_command"))
	}
	if why := set.WhyNot(named); why.Key != "" {
		return nil, refusal(named, why)
	}
	return named, nil
}

// openProjects lists the projects that a take may look in.
func openProjects(tx *call.Tx, in api.TaskTakeInput) ([]string, error) {
	only, err := tx.ProjectFilter(in.Project)
	if err != nil {
		return nil, err
	}
	projects, _ := budget.OpenProjects(tx)
	return slices.DeleteFunc(projects, func(key string) bool { return only != "" && in.Task == "" && key != only }), nil
}

func whyClosed(tx *call.Tx, project string) words.Phrase {
	for _, hold := range []*api.Wait{tx.Roster.MemberHold(tx.Actor.Name, tx.Today(), tx.Now()), tx.Roster.ProjectHold(project, tx.Today())} {
		if hold != nil {
			return words.OfWait(*hold)
		}
	}
	return words.New("take.budget")
}

func refusal(t *task.Task, why words.Phrase) error {
	return words.Refuse(api.CodeConflict, "take.refused", "task", t.Key, "reason", why)
}

// keepTrying follows a take that got nothing: it clears what stood in the way, and waits for work if asked to.
func (d *Dispatcher) keepTrying(ctx context.Context, c *call.Call, in api.TaskTakeInput, cause error) (taken api.Taken, err error) {
	switch {
	case errors.Is(cause, ErrNothing) && in.WaitSeconds == 0:
		return taken, nil
	case !errors.Is(cause, ErrNothing) && !errors.Is(cause, errOverdue) && !errors.Is(cause, errNewKinds) && !budget.Refused(cause):
		return taken, cause
	}
	if errors.Is(cause, errNewKinds) {
		if err := noteTake(ctx, c, in); err != nil {
			return taken, err
		}
	}
	want := Want{Member: c.Actor.Member, Kinds: kindsOf(in), Project: strings.ToUpper(in.Project), RoutedOnly: in.RoutedOnly, CommandsOnly: in.CommandsOnly}
	err = d.Await(ctx, c, want, in.WaitSeconds, func() (key string, err error) {
		got, err := call.Commit(ctx, c, call.Shared, func(tx *call.Tx) (api.Taken, error) { return takeNoted(ctx, tx, in) })
		if err != nil {
			return "", err
		}
		taken = got
		return taken.Task.Key, nil
	})
	return taken, err
}

func kindsOf(in api.TaskTakeInput) []api.RunKind {
	if len(in.Kinds) == 0 {
		return []api.RunKind{api.RunWork}
	}
	return in.Kinds
}

// NoteTakes records the kinds of run that an agent asks for, which tells
// whether anybody reviews. The call then starts again under the new roster.
func NoteTakes(ctx context.Context, c *call.Call, kinds ...api.RunKind) error {
	if len(newKinds(c.Actor, kinds)) == 0 {
		return nil
	}
	return c.Pipeline.System(ctx, func(tx *call.Tx) error {
		roster.AddTakes(tx.Tx, c.Actor.Name, kinds, roster.Unasked)
		return Reconcile(ctx, tx)
	})
}

func noteTake(ctx context.Context, c *call.Call, in api.TaskTakeInput) error {
	return c.Pipeline.System(ctx, func(tx *call.Tx) error {
		if restates(tx.Roster, c.Actor, in) {
			roster.ForgetTakes(tx.Tx, c.Actor.Name)
		}
		roster.AddTakes(tx.Tx, c.Actor.Name, kindsOf(in), breadthOf(in))
		return Reconcile(ctx, tx)
	})
}

// restates reports the first take of a runner that has started or reloaded, which says all that its role takes.
func restates(team *roster.Roster, actor call.Actor, in api.TaskTakeInput) bool {
	return actor.Kind == api.KindAgent && in.Task == "" && team.Members[actor.Name].TakesStale
}

func widens(team *roster.Roster, actor call.Actor, in api.TaskTakeInput) bool {
	return actor.Kind == api.KindAgent && breadthOf(in) > team.Members[actor.Name].Breadth
}

// breadthOf learns nothing from a take that names its task.
func breadthOf(in api.TaskTakeInput) roster.Breadth {
	switch {
	case in.Task != "" || !slices.Contains(kindsOf(in), api.RunWork):
		return roster.Unasked
	case in.CommandsOnly:
		return roster.CommandsOnly
	case in.RoutedOnly:
		return roster.RoutedOnly
	}
	return roster.AnyWork
}

func newKinds(actor call.Actor, kinds []api.RunKind) []api.RunKind {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind api.RunKind) bool {
		return actor.Kind != api.KindAgent || slices.Contains(actor.Takes, kind)
	})
}
