package project

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/contexts"
	"uix.su/teamboard/server/internal/roster"
)

// AllowSkips adds patterns to a project's ci_optional. The caller has checked the actor's right to, and ends with dispatch.Reconcile.
func AllowSkips(ctx context.Context, tx *call.Tx, key string, patterns []string) (err error) {
	old := tx.Roster.Projects[key]
	project := old.Project
	project.Policy.CIOptional, err = contexts.Patterns(contexts.Join(old.Policy.CIOptional, patterns))
	if err != nil || len(project.Policy.CIOptional) == len(old.Policy.CIOptional) {
		return err
	}
	roster.PutProject(tx.Tx, project, old.PausedBy)
	tx.Emit(api.Event{Type: api.EventProjectUpdated, Project: key, Data: api.EventData{Project: &project, Changed: []string{"policy"}}})
	return tx.ReloadRoster(ctx)
}
