package run

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/delivery"
	"uix.su/teamboard/server/internal/run/rundb"
)

const maxReason = 4000

// Blocked is the cause of a release that waits for other tasks. No runner can report it.
const Blocked api.Cause = "blocked"

// Ending says how runs end.
type Ending struct {
	How    api.EndReason
	Reason words.Phrase
	Cause  api.Cause
	// ResetAt is when the limit behind an outage ends, if the provider said so.
	ResetAt time.Time
}

// Counts reports an end that is held against the work: not one that a person, a pause, a budget or an outage caused.
func (r Run) Counts() bool {
	return r.Cause == "" && (r.EndReason == api.EndFailed || r.EndReason == api.EndReleased || r.EndReason == api.EndExpired)
}

// End ends those of the runs that are live, and returns them. The caller must
// see to their tasks. Only an Exclusive write may end any run but the one that it names.
func End(ctx context.Context, tx *call.Tx, end Ending, ids ...string) ([]Run, error) {
	return endWhere(ctx, tx, end, "id = any($6)", ids)
}

// Complete ends the run that the call names.
func Complete(ctx context.Context, tx *call.Tx) (Run, error) {
	ended, err := endWhere(ctx, tx, Ending{How: api.EndCompleted}, "id = $6", tx.Run.ID)
	if err != nil {
		return Run{}, err
	}
	return ended[0], nil // the fence found it live
}

// StopOn is End for the runs of some kinds on these tasks.
func StopOn(ctx context.Context, tx *call.Tx, tasks []string, reason words.Phrase, kinds ...api.RunKind) ([]Run, error) {
	return endWhere(ctx, tx, Ending{How: api.EndStopped, Reason: reason}, "task = any($6) and kind = any($7::text[])", tasks, kinds)
}

func endWhere(ctx context.Context, tx *call.Tx, end Ending, condition string, args ...any) ([]Run, error) {
	reason := end.Reason.Changed(func(text string) string { return call.Clip(text, maxReason) })
	rows, err := tx.Query(ctx, `update runs set ended_at = $1, end_reason = $2, reason = $3, cause = $4, wording = $5, lease_expires_at = null
		where ended_at is null and `+condition+" returning "+columns+`,
		exists (select from asks where state = 'open' and expires_at is not null and run = runs.id)`,
		append([]any{tx.Now(), end.How, call.Clip(reason.String(), maxReason), end.Cause, reason.Wording()}, args...)...)
	if err != nil {
		return nil, err
	}
	var asking []string
	ended, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (Run, error) {
		var asks bool
		r, err := scan(row, &asks)
		if asks {
			asking = append(asking, r.ID)
		}
		return r, err
	})
	if err != nil || len(ended) == 0 {
		return nil, err
	}
	slices.SortFunc(ended, func(a, b Run) int { return a.StartedAt.Compare(b.StartedAt) })
	for _, r := range ended {
		if emit(tx, api.EventRunEnded, r); tx.Run != nil && tx.Run.ID == r.ID {
			tx.Run.Ended = true
		}
		if err := noteHealth(ctx, tx, r, end.ResetAt); err != nil {
			return nil, err
		}
	}
	if len(asking) > 0 {
		if err := ask.DenyFor(ctx, tx, asking); err != nil {
			return nil, err
		}
	}
	return ended, delivery.Settle(ctx, tx, shown(ended), end.Cause)
}

// LastWork says how the latest work run of each task ended.
func LastWork(ctx context.Context, tx *call.Tx, tasks []string) (map[string]Ending, error) {
	rows, err := rundb.New(tx).RunListLastWork(ctx, tasks)
	last := make(map[string]Ending, len(rows))
	for _, row := range rows {
		last[row.Task] = Ending{How: api.EndReason(row.EndReason), Reason: words.Plain(row.Reason)}
	}
	return last, err
}

// CountBlocked says how often a task was released as Blocked.
func CountBlocked(ctx context.Context, tx *call.Tx, task string) (int, error) {
	return rundb.New(tx).RunCountByCause(ctx, task, string(Blocked))
}
