package intake

import (
	"context"
	"encoding/json"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/intake/intakedb"
	"uix.su/teamboard/server/internal/outside"
	"uix.su/teamboard/server/internal/task"
)

// reported is what an intake knows of one of its tasks.
type reported intakedb.IntakeTask

// repeat brings a later report to its task, which the set holds whole. starts is the status in which the intake's tasks begin.
func (e *reported) repeat(ctx context.Context, set *task.Set, r report, starts api.Status) (outcome string, err error) {
	t, now := set.Loaded(e.Task), set.Tx.Now()
	e.Deferred = nil
	if r.hash() == e.ShownHash {
		return "unchanged", nil
	}
	if e.PacedUntil.After(changes.latest(now)) {
		e.Deferred, err = json.Marshal(r)
		return "deferred", err
	}
	e.ShownHash, e.PacedUntil = r.hash(), changes.spend(e.PacedUntil, now)
	if own, err := e.stillOwn(ctx, set, t, starts); err != nil {
		return "", err
	} else if !own {
		set.Tx.Emit(outside.Message(t.Project, t.Key, e.Source, "intake", strings.TrimSpace(stranger.Line(r.Title)+r.suffix()+"\n\n"+r.Body)))
		return "updated", nil
	}
	title, description := r.texts(e.Source)
	err = set.Update(ctx, t, api.TaskUpdateInput{Title: title, TaskFields: api.TaskFields{Description: api.Set(description)}})
	e.WrittenHash = hash(t.Title, t.Description)
	return "updated", err
}

// stillOwn reports a task whose text nobody has changed or built on. Starting, assigning, planning or waiving
// anything was a decision about the text as it read then, which a sender must not replace afterwards.
func (e *reported) stillOwn(ctx context.Context, set *task.Set, t *task.Task, starts api.Status) (bool, error) {
	waiting := (t.Status() == api.StatusBacklog || t.Status() == starts) && t.LastHolder == "" && t.Revision == "" && t.Assignee == ""
	plain := t.Parent == "" && !t.Gated && t.Command == nil && t.Override == nil
	if !waiting || !plain || hash(t.Title, t.Description) != e.WrittenHash {
		return false, nil
	}
	subtasks, err := set.Descendants(ctx, t)
	return len(subtasks) == 0, err
}

// showDeferred sees that the last word of a sender that has fallen silent reaches its task.
func (r Receiver) showDeferred(ctx context.Context) error {
	if due, err := intakedb.New(r.pipeline.DB).ReportedListDeferred(ctx, changes.latest(r.pipeline.Now())); err != nil || len(due) == 0 {
		return err
	}
	return r.pipeline.System(ctx, func(tx *call.Tx) error {
		due, err := intakedb.New(tx).ReportedListDeferred(ctx, changes.latest(tx.Now()))
		if err != nil {
			return err
		}
		set, rows := task.Open(tx), make([]*reported, len(due))
		for i, row := range due {
			rows[i] = new(reported(row.IntakeTask))
			if err := rows[i].catchUp(ctx, set, api.Status(row.Starts)); err != nil {
				return err
			}
		}
		return save(ctx, set, rows)
	})
}

func (e *reported) catchUp(ctx context.Context, set *task.Set, starts api.Status) error {
	var latest report
	if err := json.Unmarshal(e.Deferred, &latest); err != nil {
		return err
	}
	t, err := set.Find(ctx, e.Task)
	if e.Deferred = nil; err != nil || t.Status().Closed() {
		return err
	}
	return set.Tx.As(outside.Actor(e.Source), func() error {
		_, err := e.repeat(ctx, set, latest, starts)
		return err
	})
}
