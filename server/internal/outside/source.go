package outside

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

// Actor makes and changes the tasks that come through via. It is the tracker, so nothing that it writes stands under a member's name.
func Actor(via string) call.Actor {
	actor := call.Tracker
	actor.Via = via
	return actor
}

// Source says where a task came from, or returns nil for one that did not come from outside.
func Source(ctx context.Context, tx *call.Tx, task string) (*api.Outside, error) {
	var from api.Outside
	err := tx.QueryRow(ctx, `select source, '', reports, reported_at from intake_tasks where task = $1
		union all select '#' || number, url, 0, null from issue_tasks where task = $1`, task).Scan(&from.Source, &from.URL, &from.Reports, &from.ReportedAt)
	if store.Missing(err) {
		return nil, nil
	}
	return &from, err
}
