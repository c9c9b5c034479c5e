package project

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/project/projectdb"
)

func getBoard(_ context.Context, tx *call.Tx, _ api.Empty) (api.Board, error) { return board(tx), nil }

func updateBoard(ctx context.Context, tx *call.Tx, in api.BoardUpdateInput) (next api.Board, err error) {
	next = board(tx)
	if tx.Actor.Projects != nil {
		return next, api.Errorf(api.CodeForbidden, "only a member of every project may change the whole board; pause your project instead")
	}
	if in.Responder.Given {
		if err := tx.Actor.Need(api.LevelOwner, "name the responder"); err != nil {
			return next, err
		}
		if next.Responder, err = responder(tx, in.Responder.Value, ""); err != nil {
			return next, err
		}
	}
	if err := mayPause(tx.Actor, in.Paused); err != nil {
		return next, err
	}
	in.Paused.Apply(&next.Paused)
	if next == board(tx) {
		return next, nil
	}
	if err := projectdb.New(tx).BoardUpdate(ctx, next.Paused, next.Responder); err != nil {
		return next, err
	}
	tx.Emit(api.Event{Type: api.EventBoardUpdated, Data: api.EventData{Board: &next}})
	return next, nil
}

func mayPause(actor call.Actor, paused api.Patch[bool]) error {
	if paused.Given && actor.Kind == api.KindBridge {
		return api.Errorf(api.CodeForbidden, "a bridge pauses only for a linked account; send on_behalf_of")
	}
	return nil
}

func board(tx *call.Tx) api.Board {
	settings := tx.Pipeline.Settings
	return api.Board{
		Paused: tx.Roster.Paused, Responder: tx.Roster.Responder,
		Timezone: settings.Timezone.String(), PublicURL: settings.PublicURL, Version: settings.Version,
	}
}
