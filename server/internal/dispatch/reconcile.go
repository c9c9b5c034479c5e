package dispatch

import (
	"context"
	"maps"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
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
	byReason, reasons := map[string][]string{}, map[string]words.Phrase{}
	for _, r := range live {
		if reason := whyStop(set.Tx.Roster, overdrafts, r); reason.Key != "" {
			text := reason.String()
			byReason[text], reasons[text] = append(byReason[text], r.ID), reason
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		if _, err := End(ctx, set, run.Ending{How: api.EndStopped, Reason: reasons[reason]}, byReason[reason]...); err != nil {
			return err
		}
	}
	return nil
}

func whyStop(team *roster.Roster, overdrafts []budget.Overdraft, r run.Run) words.Phrase {
	switch member, project := team.Members[r.Member], team.Projects[r.Project]; {
	case !roster.CanWork(member.Member, r.Project):
		return words.New("reason.member_gone", "member", member.Name)
	case team.Archived(r.Project):
		return words.New("reason.archived", "project", r.Project)
	case member.Kind != api.KindAgent:
		return words.Phrase{}
	case r.Kind == api.RunCheck && !member.Runner:
		return words.New("reason.no_runner", "member", member.Name)
	case team.Paused:
		return words.New("reason.all_paused")
	case member.Paused:
		return words.New("reason.member_paused", "member", member.Name)
	case project != nil && project.Paused:
		return words.New("reason.project_paused", "project", project.Key)
	}
	for _, o := range overdrafts {
		if o.Stop && (r.Member == o.Member || (o.Member == "" && r.Project == o.Project)) {
			return o.Reason()
		}
	}
	return words.Phrase{}
}
