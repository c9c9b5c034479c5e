package overview

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/overview/overviewdb"
)

// withOwnWork adds the tasks that the actor was assigned or got back.
func withOwnWork(ctx context.Context, tx *call.Tx, projects []string, entries []entry) ([]entry, error) {
	rows, err := overviewdb.New(tx).WorkList(ctx, tx.Actor.Name, projects)
	for _, row := range rows {
		kind := api.InboxAssigned
		if row.Rejected {
			kind = api.InboxRejected
		}
		entries = append(entries, entry{InboxListRow: overviewdb.InboxListRow{
			Rank: slices.Index(kinds, kind), At: row.At, ID: string(kind) + ":" + row.Key, Task: row.Key}})
	}
	return entries, err
}
