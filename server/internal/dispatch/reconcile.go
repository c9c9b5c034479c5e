package dispatch

import (
	"context"
	"maps"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

const budgetInterval = time.Second

// Reconcile follows a change to members, projects or the board. It stops what a pause,
// a budget or lost rights no longer allow, and looks again at the waits that depend on who is in the team.
func Reconcile(ctx context.Context, tx *call.Tx) error {
	return tx.As(call.Tracker, func() error {
		if err := tx.ReloadRoster(ctx); err != nil {
			return err
		}
		set := task.Open(tx)
		if err := stopForbidden(ctx, set); err != nil {
			return err
		}
		if err := ask.ExpireLogins(ctx, tx); err != nil {
			return err
		}
		if err := set.TouchForTeam(ctx); err != nil {
			return err
		}
		return review.Save(ctx, set)
	})
}

// enforceBudgets announces budgets that have run out, and stops the runs that overspend them.
func (d *Dispatcher) enforceBudgets(ctx context.Context) error {
	p := d.pipeline
	if found, err := budget.Overdrafts(ctx, p.DB, p.Roster(), p.Day(p.Now())); err != nil || len(found) == 0 {
		return err
	}
	return d.recordOverdrafts(ctx)
}

func (d *Dispatcher) recordOverdrafts(ctx context.Context) error {
	return d.pipeline.System(ctx, func(tx *call.Tx) error {
		set := task.Open(tx)
		if err := stopForbidden(ctx, set); err != nil {
			return err
		}
		return review.Save(ctx, set)
	})
}

func stopForbidden(ctx context.Context, set *task.Set) error {
	overdrafts, err := budget.Record(ctx, set.Tx)
	if err != nil {
		return err
	}
	live, err := run.Live(ctx, set.Tx)
	if err != nil {
		return err
	}
	byReason := map[string][]string{}
	for _, r := range live {
		if reason := whyStop(set.Tx.Roster, overdrafts, r); reason != "" {
			byReason[reason] = append(byReason[reason], r.ID)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		if _, err := End(ctx, set, run.Ending{How: api.EndStopped, Reason: reason}, byReason[reason]...); err != nil {
			return err
		}
	}
	return nil
}

func whyStop(team *roster.Roster, overdrafts []budget.Overdraft, r run.Run) string {
	switch member, project := team.Members[r.Member], team.Projects[r.Project]; {
	case !roster.CanWork(member.Member, r.Project):
		return member.Name + " can no longer work here"
	case team.Archived(r.Project):
		return "project " + r.Project + " is archived"
	case member.Kind != api.KindAgent:
		return ""
	case r.Kind == api.RunCheck && !member.Runner:
		return member.Name + " is no longer a runner"
	case team.Paused:
		return "everything is paused"
	case member.Paused:
		return member.Name + " is paused"
	case project != nil && project.Paused:
		return "project " + project.Key + " is paused"
	}
	for _, o := range overdrafts {
		if o.Stop && (r.Member == o.Member || (o.Member == "" && r.Project == o.Project)) {
			return o.Reason()
		}
	}
	return ""
}
