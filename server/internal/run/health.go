package run

import (
	"cmp"
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// maxRest covers a monthly limit.
const maxRest = 32 * 24 * time.Hour

// noteHealth rests an agent whose provider is away, until one of its runs completes.
func noteHealth(ctx context.Context, tx *call.Tx, r Run, resetAt time.Time) error {
	member := tx.Roster.Members[r.Member]
	switch {
	case r.Cause == api.CauseOutage:
		until := restUntil(tx, member, resetAt)
		if member.Outages == 0 {
			tx.Notice(r.Project, r.Task, words.New("notice.outage", "member", member.Name, "reason", words.From(r.Wording, r.Reason), "until", until.Format(time.RFC3339)))
		}
		roster.SetRest(tx.Tx, member.Name, member.Outages+1, until)
		return tx.ReloadRoster(ctx)
	case r.EndReason == api.EndCompleted && r.Kind != api.RunCheck && member.Outages > 0:
		roster.SetRest(tx.Tx, member.Name, 0, nil)
	}
	return nil
}

// restUntil never shortens a rest, since the agent's other runs fail too, and may not be told the reset time.
func restUntil(tx *call.Tx, member *roster.Member, resetAt time.Time) *time.Time {
	backoff := tx.Backoff(member.Outages + 1)
	reset := slices.MinFunc([]time.Time{resetAt, tx.Now().Add(maxRest)}, time.Time.Compare)
	return new(slices.MaxFunc([]time.Time{*backoff, reset, *cmp.Or(member.RestingUntil, backoff)}, time.Time.Compare).UTC())
}
