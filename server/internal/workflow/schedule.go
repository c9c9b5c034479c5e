package workflow

import (
	"context"
	"errors"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
	"uix.su/teamboard/server/internal/workflow/template"
	"uix.su/teamboard/server/internal/workflow/workflowdb"
)

const scheduleInterval = 2 * time.Second

func putSchedule(ctx context.Context, tx *call.Tx, name string, t *template.Template) error {
	if t.Schedule == nil {
		return workflowdb.New(tx).ScheduleDelete(ctx, name)
	}
	if _, err := tx.Project(string(t.Schedule.Project)); err != nil {
		return words.Of(t.ProblemAt("schedule.project", words.Of(err))).Refusal(api.CodeInvalid, "source")
	}
	if err := authority.MayWriteTo(tx.Roster, strings.ToUpper(string(t.Schedule.Project))); err != nil {
		return err
	}
	zone := t.Schedule.Zone(tx.Pipeline.Settings.Timezone)
	return workflowdb.New(tx).SchedulePut(ctx, workflowdb.SchedulePutParams{
		Template: name, Author: tx.Actor.Name, Timing: string(t.Schedule.Cron) + " " + zone.String(), NextRun: t.Schedule.Next(tx.Now(), zone),
	})
}

// DropSchedules ends the schedules that start work in a project. Their templates belong to the team, and stay.
func DropSchedules(ctx context.Context, tx *call.Tx, project string) error {
	stored, err := workflowdb.New(tx).TemplateList(ctx)
	for i := 0; i < len(stored) && err == nil; i++ {
		t, _ := template.ParseStored(stored[i].Source) // it was checked when it was stored
		if t != nil && t.Schedule != nil && strings.EqualFold(string(t.Schedule.Project), project) {
			err = workflowdb.New(tx).ScheduleDelete(ctx, stored[i].Name)
		}
	}
	return err
}

func (r *rules) fireDue(ctx context.Context) error {
	due, failed := workflowdb.New(r.pipeline.DB).SchedulesDue(ctx, r.pipeline.Now())
	for _, name := range due {
		err := r.turn(ctx, name, r.fire)
		// A refusal undid its transaction, so another one records it.
		if refusal, ok := errors.AsType[*api.Error](err); ok {
			err = r.turn(ctx, name, func(_ context.Context, tx *call.Tx, _ *library, project string, row *workflowdb.Schedule) error {
				why := words.Of(refusal)
				if row.Failure != why.String() {
					tx.Notice(project, "", words.New("notice.schedule_failed", "template", name, "error", why))
				}
				row.Failure, row.FailureWording = why.String(), why.Wording()
				return nil
			})
		}
		failed = errors.Join(failed, err)
	}
	return failed
}

// turn runs act if the schedule is still due, and moves its time on in the same
// transaction. Transactions run one at a time, so one server alone gets each turn.
func (r *rules) turn(ctx context.Context, name string, act func(context.Context, *call.Tx, *library, string, *workflowdb.Schedule) error) error {
	return r.pipeline.System(ctx, func(tx *call.Tx) error {
		row, err := workflowdb.New(tx).ScheduleGet(ctx, name)
		if store.Missing(err) || (err == nil && row.NextRun.After(tx.Now())) {
			return nil
		} else if err != nil {
			return err
		}
		l, _, err := r.openLibraryAt(ctx, tx, name)
		if err != nil {
			return err
		}
		schedule := l.find(name).Schedule
		project, err := tx.Project(string(schedule.Project))
		if err != nil {
			return err
		}
		// An archived project misses its turns, and so has none to catch up on when it is restored.
		if !project.Archived {
			if err := act(ctx, tx, l, project.Key, &row); err != nil {
				return err
			}
		}
		return workflowdb.New(tx).ScheduleAdvance(ctx, workflowdb.ScheduleAdvanceParams{
			Template: name, NextRun: schedule.Next(tx.Now(), r.pipeline.Settings.Timezone),
			LastRun: row.LastRun, LastTask: row.LastTask, Failure: row.Failure, FailureWording: row.FailureWording,
		})
	})
}

func (r *rules) fire(ctx context.Context, tx *call.Tx, l *library, project string, row *workflowdb.Schedule) error {
	previous, err := task.Open(tx).Load(ctx, []string{row.LastTask})
	if err != nil {
		return err
	}
	if len(previous) > 0 && !previous[0].Status().Closed() {
		return words.Refuse(api.CodeConflict, "template.still_open", "task", row.LastTask)
	}
	author := tx.Roster.Members[row.Author]
	if author.Disabled || author.Level != api.LevelOwner {
		return words.Refuse(api.CodeForbidden, "template.author_demoted", "member", row.Author)
	}
	return tx.As(call.Actor{Member: author.Member, Via: "schedule"}, func() error {
		start := l.find(row.Template).Schedule.Start(row.Template, tx.Now(), r.pipeline.Settings.Timezone)
		root, err := create(ctx, task.Open(tx), l, row.Template, task.Graph{Project: project}, start)
		if err == nil {
			row.LastRun, row.LastTask, row.Failure, row.FailureWording = new(tx.Now()), root.Key, "", api.Wording{}
		}
		return err
	})
}
