package task

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// onAskCreated frees the slot of a run that asks a question, and shows the wait on its task.
func (r *Rules) onAskCreated(ctx context.Context, tx *call.Tx, event api.Event) error {
	a := event.Data.Ask
	if a.Kind == api.AskQuestion && a.Run != "" {
		if _, err := r.EndRun(ctx, tx, a.Run, Ending{How: api.EndAsked}); err != nil {
			return err
		}
	}
	if a.Task == "" {
		return nil
	}
	return r.SaveAll(ctx, tx, []string{a.Task})
}

func (r *Rules) onAskClosed(ctx context.Context, tx *call.Tx, event api.Event) error {
	a := event.Data.Ask
	if a.Code == askLogin && a.State == api.AskAnswered {
		if err := tx.Actor.Need(api.LevelManager, "resume an agent"); err != nil {
			return err
		}
		return setPaused(ctx, tx, a.Args["member"], false)
	}
	if a.Task == "" {
		return nil
	}
	found, err := LoadAll(ctx, tx, []string{a.Task})
	if err != nil {
		return err
	}
	t := found[0]
	if a.State == api.AskAnswered && a.Kind == api.AskQuestion && !t.Status.Closed() {
		if err := r.applyAnswer(ctx, tx, t, a); err != nil {
			return err
		}
	}
	return r.Save(ctx, tx, t)
}

func (r *Rules) applyAnswer(ctx context.Context, tx *call.Tx, t *Task, a *api.Ask) error {
	if tx.Actor.Person() {
		t.Attempts, t.Lapsed, t.BackoffUntil = 0, false, nil
		if t.Progress != nil {
			progress := *t.Progress
			progress.Fruitless = nil
			t.Progress = &progress
		}
	}
	switch answer := strings.ToLower(a.Answer); {
	case a.From != "":
		if t.takeable() && a.From == t.LastHolder {
			t.Reserve(tx)
		}
	case answer == ask.Cancel && slices.Contains(a.Options, ask.Cancel):
		if err := tx.Actor.Need(api.LevelManager, "cancel a task"); err != nil {
			return err
		}
		return r.cancel(ctx, tx, t)
	case answer == answerContinue && a.Code == askDependency:
		return r.dropDependency(ctx, tx, t, a.Args["dependency"])
	}
	return nil
}

// dropDependency removes a cancelled dependency from t, or from the ancestor that has it.
func (r *Rules) dropDependency(ctx context.Context, tx *call.Tx, t *Task, key string) error {
	if err := tx.Actor.Need(api.LevelManager, "remove a dependency"); err != nil {
		return err
	}
	owners, err := LoadAll(ctx, tx, append(slices.Clip(t.Ancestors), t.Key))
	for _, owner := range owners {
		if err == nil && slices.Contains(owner.DependsOn, key) {
			kept := slices.DeleteFunc(slices.Clone(owner.DependsOn), func(other string) bool { return other == key })
			_, err = r.update(ctx, tx, api.TaskUpdateInput{Task: owner.Key, TaskFields: api.TaskFields{DependsOn: api.Set(kept)}})
		}
	}
	return err
}

// onRosterChanged stops what a pause, a budget or lost rights no longer allow,
// and looks again at the waits that depend on who is in the team.
func (r *Rules) onRosterChanged(ctx context.Context, tx *call.Tx, _ api.Event) error {
	if err := tx.ReloadRoster(ctx); err != nil {
		return err
	}
	return tx.As(call.Tracker, func() error {
		if err := r.stopWhere(ctx, tx, func(run Run) string { return whyStop(tx.Roster, run) }); err != nil {
			return err
		}
		if err := r.closeOverdrafts(ctx, tx); err != nil {
			return err
		}
		err := ask.Expire(ctx, tx, "", func(a api.Ask) bool { return a.Code == askLogin && !tx.Roster.Members[a.Args["member"]].Paused })
		if err != nil {
			return err
		}
		if err := r.saveRerouted(ctx, tx); err != nil {
			return err
		}
		return r.saveStuck(ctx, tx)
	})
}

func whyStop(roster *call.Roster, run Run) string {
	switch member, project := roster.Members[run.Member], roster.Projects[run.Project]; {
	case !CanWork(member.Member, run.Project):
		return member.Name + " can no longer work here"
	case member.Kind != api.KindAgent:
	case run.Kind == api.RunCheck && !member.Runner:
		return member.Name + " is no longer a runner"
	case roster.Paused:
		return "everything is paused"
	case member.Paused:
		return member.Name + " is paused"
	case project != nil && project.Paused:
		return "project " + project.Key + " is paused"
	}
	return ""
}

func (r *Rules) saveStuck(ctx context.Context, tx *call.Tx) error {
	keys, err := taskdb.New(tx).TaskListStuckOrInReview(ctx)
	if err != nil {
		return err
	}
	return r.SaveAll(ctx, tx, keys)
}

// saveRerouted saves the tasks that have gained their first possible taker, or lost their last.
func (r *Rules) saveRerouted(ctx context.Context, tx *call.Tx) error {
	db := taskdb.New(tx)
	unoffered, err := db.TaskListUnoffered(ctx)
	if err != nil {
		return err
	}
	var keys []string
	for _, t := range unoffered {
		if routeOf(t.Project, t.Assignee, t.Capabilities, t.Command).offered(tx.Roster) {
			keys = append(keys, t.Key)
		}
	}
	queues, err := db.QueueListFilled(ctx)
	if err != nil {
		return err
	}
	for _, q := range queues {
		if !(route{q.Project, q.Member, q.Capabilities, q.Command}).offered(tx.Roster) {
			queued, err := db.TaskListQueued(ctx, &q.Name)
			if err != nil {
				return err
			}
			keys = append(keys, queued...)
		}
	}
	return r.SaveAll(ctx, tx, keys)
}
