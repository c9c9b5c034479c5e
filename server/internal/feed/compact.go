package feed

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/store"
)

// routine lists the types that compaction removes. Any other type is kept, so a new one is safe until it is listed.
var routine = []api.EventType{
	api.EventTaskUpdated, api.EventMRUpdated, api.EventRunStarted, api.EventRunEnded,
	api.EventAgentConnected, api.EventAgentOffline, api.EventBridgeUpdated,
}

// lasting is true of the task updates that stay all the same. Insights, reports and a feature's list of parts are computed from
// those that close a task or send it back, and a task's earlier texts are found by those that replaced them. A thread would
// mislead without its reopenings. A person's own changes say who waived a review or gave a command.
const lasting = `(data ? 'changed'
	or (data ? 'from' and (data #>> '{task,status}' in ('done', 'cancelled', 'rejected') or data ->> 'from' in ('done', 'cancelled')))
	or (type = 'task_updated' and actor in (select name from members where kind = 'human')))`

// It never waits for a row, since whoever holds one is erasing and has the whole board waiting behind it.
// The newest event stays, so that a reader always finds one after a gap.
const compactSQL = `
with next as (
    select seq, at from events where seq > $1 and seq <= least($2, (select seq - 1 from log_head)) order by seq limit $3
), last as (
    select seq, at from next where (seq >= (select min(seq) from next where at >= $4)) is not true order by seq desc limit 1
), gone as (
    delete from events where seq = any(array(
        select seq from events where seq > $1 and seq <= (select seq from last) and type || '' = any($5::text[]) and not ` + lasting + `
        for update nowait))
    returning seq
)
update compaction set scanned = last.seq, scanned_at = last.at,
    last_removed = greatest(last_removed, (select max(seq) from gone)), removed = removed + (select count(*) from gone)
from last`

// Compact removes the routine ones among the next events that are older than a time and no later than a seq.
// It reports whether there were any to look at. It finds none while another server is at the same work.
func Compact(ctx context.Context, tx *store.Tx, before time.Time, upTo int64, batch int) (advanced bool, err error) {
	var scanned int64
	if err := tx.QueryRow(ctx, "select scanned from compaction for update skip locked").Scan(&scanned); store.Missing(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	tag, err := tx.Exec(ctx, compactSQL, scanned, upTo, batch, before, routine)
	return tag.RowsAffected() > 0, err
}

// Compaction is how far Compact has come.
type Compaction struct {
	// ScannedAt is the time of the last event that it has passed.
	ScannedAt *time.Time
	// LastRemoved is the highest seq that is gone.
	LastRemoved int64
	Removed     int64
}

// Compacted reads how far Compact has come.
func Compacted(ctx context.Context, db store.Querier) (c Compaction, err error) {
	err = db.QueryRow(ctx, "select scanned_at, last_removed, removed from compaction").Scan(&c.ScannedAt, &c.LastRemoved, &c.Removed)
	return c, err
}

// ErrCompacted refuses a cursor after which events have been removed.
var ErrCompacted = words.Refuse(api.CodeResync, "retention.resync")

// WantsRoutine reports whether compaction removes any of what the filter selects.
func (f Filter) WantsRoutine() bool {
	return len(f.Types) == 0 || slices.ContainsFunc(f.Types, func(t api.EventType) bool { return slices.Contains(routine, t) })
}

// Whole fails with ErrCompacted if a reader who goes on after a seq may miss events.
func Whole(ctx context.Context, db store.Querier, f Filter, after int64) error {
	if !f.WantsRoutine() {
		return nil
	}
	compaction, err := Compacted(ctx, db)
	if err == nil && after < compaction.LastRemoved {
		return ErrCompacted
	}
	return err
}
