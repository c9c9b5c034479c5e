package project

import (
	"context"
	"reflect"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// mayChange refuses a change to a project that is archived and stays so.
func mayChange(c *call.Call, project api.Project, in api.ProjectUpdateInput) error {
	restores, changesNothing := !in.Archived.Or(true), in.Name == "" && reflect.DeepEqual(in.ProjectFields, api.ProjectFields{})
	if restores || changesNothing {
		return nil
	}
	return authority.MayWriteTo(c.Roster, project.Key)
}

// followArchive comes after the project is saved, which has stopped its runs.
func followArchive(ctx context.Context, tx *call.Tx, key string) error {
	return tx.As(call.Tracker, func() error {
		set := task.Open(tx)
		if err := set.TouchForArchive(ctx, key); err != nil {
			return err
		}
		return review.Save(ctx, set)
	})
}
