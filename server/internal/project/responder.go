package project

import (
	"context"
	"maps"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// MakeResponder has an agent answer in the team room, and in each of its projects that has no responder, as far as the actor may say so.
func MakeResponder(ctx context.Context, tx *call.Tx, agent api.Member) error {
	if _, err := responder(tx, agent.Name, ""); err != nil {
		return err
	}
	if in := (api.BoardUpdateInput{Responder: api.Set(agent.Name)}); authority.MayUpdateBoard(tx.Actor, in) == nil {
		if _, err := updateBoard(ctx, tx, in); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(tx.Roster.Projects)) {
		project := tx.Roster.Projects[key].Project
		if project.Responder != "" || project.Archived || !tx.Actor.Sees(key) || !roster.Sees(agent, key) {
			continue
		}
		if _, err := save(ctx, tx, project, api.ProjectFields{Responder: api.Set(agent.Name)}); err != nil {
			return err
		}
	}
	return nil
}
