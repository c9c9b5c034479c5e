package task

import (
	"context"
	"fmt"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// noteHealth rests an agent whose provider is away, and pauses one whose login is broken.
func noteHealth(ctx context.Context, tx *call.Tx, run Run) error {
	member, db := tx.Roster.Members[run.Member], taskdb.New(tx)
	switch {
	case run.Cause == api.CauseOutage:
		until := Backoff(tx, member.Outages+1)
		if member.Outages == 0 {
			tx.Notice(run.Project, run.Task, "outage",
				fmt.Sprintf("%s cannot reach its model, and will try again by itself. %s", member.Name, run.Reason),
				map[string]string{"member": member.Name, "reason": run.Reason, "until": until.Format(time.RFC3339)})
		}
		if err := db.MemberRest(ctx, member.Name, member.Outages+1, until); err != nil {
			return err
		}
		return tx.ReloadRoster(ctx)
	case run.Cause == api.CauseLogin && !member.Paused:
		if err := setPaused(ctx, tx, member.Name, true); err != nil {
			return err
		}
		_, err := ask.Open(ctx, tx, ask.Question{
			Code: askLogin, Args: map[string]string{"member": member.Name, "reason": run.Reason}, Options: []string{ask.Retry},
			Text: fmt.Sprintf("%s is paused, since its model refused the login. Mend it on the runner's host, then answer to resume. %s", member.Name, run.Reason),
		})
		return err
	case run.EndReason == api.EndCompleted && run.Kind != api.RunCheck && member.Outages > 0:
		return db.MemberRest(ctx, member.Name, 0, nil)
	}
	return nil
}

func setPaused(ctx context.Context, tx *call.Tx, name string, paused bool) error {
	if err := taskdb.New(tx).MemberSetPaused(ctx, name, paused); err != nil {
		return err
	}
	if err := tx.ReloadRoster(ctx); err != nil {
		return err
	}
	tx.Emit(api.Event{Type: api.EventMemberUpdated, Data: api.EventData{Member: new(tx.Roster.Members[name].Member)}})
	return nil
}
