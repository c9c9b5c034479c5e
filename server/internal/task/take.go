package task

import (
	"context"
	"errors"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// ErrNothing undoes a take that found nothing, so that no idempotency key is spent on it.
var ErrNothing = errors.New("nothing is ready")

func (r *Rules) take(ctx context.Context, c *call.Call, in api.TaskTakeInput) (api.Taken, error) {
	if len(in.Kinds) == 0 {
		in.Kinds = []api.RunKind{api.RunWork}
	}
	if err := r.NoteTakes(ctx, c, in.Kinds...); err != nil {
		return api.Taken{}, err
	}
	// Plain takes run side by side: each locks one queued row, and changes nothing else.
	mode := call.Exclusive
	if in.Task == "" && len(in.Kinds) == 1 && in.Kinds[0] == api.RunWork && !anyProjectBudget(c.Roster) {
		mode = call.Shared
	}
	var taken api.Taken
	want := Want{Member: c.Actor.Member, Kinds: in.Kinds, Project: strings.ToUpper(in.Project), RoutedOnly: in.RoutedOnly, CommandsOnly: in.CommandsOnly}
	err := r.Await(ctx, c, want, in.WaitSeconds, func() (key string, err error) {
		taken, err = call.Commit(ctx, c, mode, func(tx *call.Tx) (api.Taken, error) { return r.takeOnce(ctx, tx, in) })
		if err != nil {
			return "", err
		}
		return taken.Task.Key, nil
	})
	return taken, err
}

func (r *Rules) takeOnce(ctx context.Context, tx *call.Tx, in api.TaskTakeInput) (api.Taken, error) {
	only, err := tx.ProjectFilter(in.Project)
	if err != nil {
		return api.Taken{}, err
	}
	if in.Task != "" {
		return r.takeNamed(ctx, tx, in)
	}
	projects, err := OpenProjects(ctx, tx)
	if err != nil {
		return api.Taken{}, err
	}
	if only != "" {
		projects = slices.DeleteFunc(projects, func(key string) bool { return key != only })
	}
	// Judging comes first, since it finishes work that is already paid for.
	if taken, err := r.takeJudging(ctx, tx, in, projects, ""); !errors.Is(err, ErrNothing) || !slices.Contains(in.Kinds, api.RunWork) {
		return taken, err
	}
	row, err := taskdb.New(tx).TaskTake(ctx, taskdb.TaskTakeParams{
		Projects: projects, Member: tx.Actor.Name, Capabilities: tx.Actor.Capabilities,
		Commands: commandsOf(tx.Actor.Member), RoutedOnly: in.RoutedOnly, CommandsOnly: in.CommandsOnly,
	})
	if store.Missing(err) {
		return api.Taken{}, ErrNothing
	} else if err != nil {
		return api.Taken{}, err
	}
	t := remember(tx, &Task{Task: row.Task, stored: row.Task})
	emit(tx, api.EventTaskUpdated, t, api.Status(row.StatusBefore))
	return showTaken(tx, t, startWork(tx, t, api.Status(row.StatusBefore), in.LeaseSeconds)), nil
}

func (r *Rules) takeNamed(ctx context.Context, tx *call.Tx, in api.TaskTakeInput) (api.Taken, error) {
	t, err := Find(ctx, tx, in.Task)
	if err != nil {
		return api.Taken{}, err
	}
	projects, err := OpenProjects(ctx, tx)
	if err != nil && !errors.Is(err, ErrNothing) {
		return api.Taken{}, err
	}
	refuse := func(why string) (api.Taken, error) {
		return api.Taken{}, api.Errorf(api.CodeConflict, "%s cannot be taken. %s", t.Key, why)
	}
	if !slices.Contains(projects, t.Project) {
		for _, hold := range []*api.Wait{MemberHold(tx, tx.Actor.Name), ProjectHold(tx, t.Project)} {
			if hold != nil {
				return refuse(hold.Text)
			}
		}
		return refuse("Today's budget is used up.")
	}
	if taken, err := r.takeJudging(ctx, tx, in, projects, t.Key); !errors.Is(err, ErrNothing) {
		return taken, err
	}
	if !slices.Contains(in.Kinds, api.RunWork) {
		return refuse("It wants no such run from you.")
	}
	// A wait may have ended since the sweeper last looked.
	if err := r.Save(ctx, tx, t); err != nil {
		return api.Taken{}, err
	}
	if why := whyNot(t, tx.Actor.Member); why != "" {
		return refuse(why)
	}
	before := t.Status
	if t.Lapsed && t.LastHolder == tx.Actor.Name {
		t.Attempts = max(0, t.Attempts-1)
	}
	if !slices.Contains(t.Holders, tx.Actor.Name) {
		t.Holders = append(slices.Clip(t.Holders), tx.Actor.Name)
	}
	t.Status, t.Holder, t.LastHolder, t.Lapsed, t.ReservedUntil, t.BackoffUntil = api.StatusInProgress, tx.Actor.Name, tx.Actor.Name, false, nil, nil
	if err := r.Save(ctx, tx, t); err != nil {
		return api.Taken{}, err
	}
	return showTaken(tx, t, startWork(tx, t, before, in.LeaseSeconds)), nil
}

// whyNot says why a member cannot take a task for work, or returns "".
func whyNot(t *Task, member api.Member) string {
	route, ready := readyRoute(card(&t.Task))
	switch {
	case t.Holder != "":
		return t.Holder + " holds it."
	case !t.takeable():
		return "Its status is " + string(t.Status) + ", not todo."
	case !ready || (route.member != t.Assignee && route.member != member.Name):
		var texts []string
		for _, wait := range t.WaitingFor {
			texts = append(texts, wait.Text)
		}
		return strings.Join(texts, " ")
	case t.Assignee != "" && t.Assignee != member.Name:
		return "It is assigned to " + t.Assignee + "."
	case !route.admits(member):
		return "It needs " + route.needs() + "."
	}
	return ""
}

// The entries of a task's Wants.
const (
	WantReview = "review"
	// WantCheck is followed by the check's name.
	WantCheck = "check:"
)

// takeJudging opens a review or check run, on one task or on any.
func (r *Rules) takeJudging(ctx context.Context, tx *call.Tx, in api.TaskTakeInput, projects []string, key string) (api.Taken, error) {
	var offers []string
	if slices.Contains(in.Kinds, api.RunReview) && tx.Actor.Kind == api.KindAgent {
		offers = append(offers, WantReview)
	}
	if slices.Contains(in.Kinds, api.RunCheck) {
		for _, name := range commandsOf(tx.Actor.Member) {
			offers = append(offers, WantCheck+name)
		}
	}
	if len(offers) == 0 {
		return api.Taken{}, ErrNothing
	}
	found, err := taskdb.New(tx).TaskFindWanting(ctx, taskdb.TaskFindWantingParams{Projects: projects, Key: key, Wants: offers, Member: tx.Actor.Name})
	if store.Missing(err) {
		return api.Taken{}, ErrNothing
	} else if err != nil {
		return api.Taken{}, err
	}
	t, err := Find(ctx, tx, found.Key)
	if err != nil {
		return api.Taken{}, err
	}
	run := Run{Kind: api.RunReview, Project: t.Project, Task: t.Key, Origin: t.Source(), Revision: t.Revision, Git: ReadOnlyGit(tx, t.Project)}
	if name, check := strings.CutPrefix(found.Want, WantCheck); check {
		run.Kind, run.CheckName = api.RunCheck, name
	}
	if run.Git != nil && t.HasOpenMR() {
		run.Git.Start, run.Git.Base, run.Git.Head = t.Progress.Source, t.MR.Base, t.MR.Head
	}
	if run, err = StartRun(ctx, tx, run, in.LeaseSeconds); err != nil {
		return api.Taken{}, err
	}
	err = r.Save(ctx, tx, t)
	return showTaken(tx, t, run), err
}

func showTaken(tx *call.Tx, t *Task, run Run) api.Taken {
	return api.Taken{Task: new(Show(tx, t)), Run: new(ShowRun(run))}
}
