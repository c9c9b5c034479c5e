package run

import (
	"context"
	"fmt"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// noteHealth rests an agent whose provider is away, until one of its runs completes.
func noteHealth(ctx context.Context, tx *call.Tx, r Run) error {
	member := tx.Roster.Members[r.Member]
	switch {
	case r.Cause == api.CauseOutage:
		until := tx.Backoff(member.Outages + 1)
		if member.Outages == 0 {
			tx.Notice(r.Project, r.Task, "outage",
				fmt.Sprintf("%s cannot reach its model, and will try again by itself. %s", member.Name, r.Reason),
				map[string]string{"member": member.Name, "reason": r.Reason, "until": until.Format(time.RFC3339)})
		}
		roster.SetRest(tx.Tx, member.Name, member.Outages+1, until)
		return tx.ReloadRoster(ctx)
	case r.EndReason == api.EndCompleted && r.Kind != api.RunCheck && member.Outages > 0:
		roster.SetRest(tx.Tx, member.Name, 0, nil)
	}
	return nil
}
