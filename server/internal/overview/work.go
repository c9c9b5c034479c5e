package overview

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/overview/overviewdb"
)

// withOwnWork adds the tasks that the actor was assigned or got back. One that others wait for is listed once, as their wait.
func withOwnWork(ctx context.Context, tx *call.Tx, projects []string, entries []entry) ([]entry, error) {
	rows, err := overviewdb.New(tx).WorkList(ctx, tx.Actor.Name, projects)
	awaited := map[string]bool{}
	for _, e := range entries {
		if e.wait != nil {
			awaited[e.wait.Task] = true
		}
	}
	for _, row := range rows {
		kind := api.InboxAssigned
		if row.Rejected {
			kind = api.InboxRejected
		} else if awaited[row.Key] {
			continue
		}
		entries = append(entries, entry{InboxListRow: overviewdb.InboxListRow{
			Rank: slices.Index(kinds, kind), At: row.At, ID: string(kind) + ":" + row.Key, Task: row.Key}})
	}
	return entries, err
}
