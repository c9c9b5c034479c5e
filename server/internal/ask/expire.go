package ask

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask/askdb"
	"uix.su/teamboard/server/internal/call"
)

// Expire closes the task's open Asks that match. An expired permission request is denied.
func Expire(ctx context.Context, tx *call.Tx, task string, match func(api.Ask) bool) error {
	open, err := OpenOn(ctx, tx, task)
	if err != nil {
		return err
	}
	var ids []string
	for _, ask := range open {
		if match(ask) {
			ids = append(ids, ask.ID)
		}
	}
	return expire(ctx, tx, ids)
}

// expireWithRun denies what a run asked permission for, since nobody waits for the answer.
func expireWithRun(ctx context.Context, tx *call.Tx, event api.Event) error {
	run := event.Data.Run
	return Expire(ctx, tx, run.Task, func(ask api.Ask) bool { return ask.Run == run.ID && ask.Kind == api.AskPermission })
}

func expireOverdue(ctx context.Context, p *call.Pipeline) error {
	ids, err := askdb.New(p.DB).AskListOverdue(ctx)
	if err != nil || len(ids) == 0 {
		return err
	}
	return p.System(ctx, func(tx *call.Tx) error { return expire(ctx, tx, ids) })
}

func expire(ctx context.Context, tx *call.Tx, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	rows, err := askdb.New(tx).AskExpire(ctx, ids)
	return tx.As(call.Tracker, func() error {
		for _, row := range rows {
			emit(tx, api.EventAskExpired, row)
		}
		return err
	})
}
