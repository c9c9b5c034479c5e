package project

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/roster"
)

func getBoard(_ context.Context, tx *call.Tx, _ api.Empty) (api.Board, error) { return tx.Board(), nil }

func updateBoard(ctx context.Context, tx *call.Tx, in api.BoardUpdateInput) (next api.Board, err error) {
	next = tx.Board()
	if err := authority.MayUpdateBoard(tx.Actor, in); err != nil {
		return next, err
	}
	if err := call.Unchanged(in.Expect, in, next); err != nil {
		return next, err
	}
	if in.Responder.Given {
		if next.Responder, err = responder(tx, in.Responder.Value, ""); err != nil {
			return next, err
		}
	}
	pause, err := authority.SetPause(tx.Actor, authority.Pause{On: next.Paused, By: tx.Roster.PausedBy}, in.Paused)
	if err != nil {
		return next, err
	}
	if next.Paused = pause.On; next == tx.Board() && pause.By == tx.Roster.PausedBy {
		return next, nil
	}
	roster.PutBoard(tx.Tx, next, pause.By)
	tx.Emit(api.Event{Type: api.EventBoardUpdated, Data: api.EventData{Board: &next, Changed: feed.Changed(tx.Board(), next)}})
	return next, dispatch.Reconcile(ctx, tx)
}
