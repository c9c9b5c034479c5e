package member

import (
	"maps"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// stopResponding takes a member off the projects and the team room that it answers in.
func stopResponding(tx *call.Tx, name string) {
	changed := []string{"responder"}
	for _, key := range slices.Sorted(maps.Keys(tx.Roster.Projects)) {
		if project := tx.Roster.Projects[key].Project; project.Responder == name {
			project.Responder = ""
			roster.PutProject(tx.Tx, project, tx.Roster.Projects[key].PausedBy)
			tx.EmitAs(call.Tracker, api.Event{Type: api.EventProjectUpdated, Project: key, Data: api.EventData{Project: &project, Changed: changed}})
		}
	}
	if board := tx.Board(); board.Responder == name {
		board.Responder = ""
		roster.PutBoard(tx.Tx, board, tx.Roster.PausedBy)
		tx.EmitAs(call.Tracker, api.Event{Type: api.EventBoardUpdated, Data: api.EventData{Board: &board, Changed: changed}})
	}
}
