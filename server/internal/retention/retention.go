// Package retention keeps a board from growing without end. It holds the setting, and has the log, the runs and
// the origins give up what is older.
package retention

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
)

// minDays leaves a reader that was away for a long weekend its place in the log.
const minDays = 7

// Register adds the operations on the setting, and the compaction that follows it.
func Register(p *call.Pipeline) {
	c := compactor{pipeline: p, wake: make(chan struct{}, 1)}
	call.Handle(p, api.RetentionGet, get)
	call.Handle(p, api.RetentionUpdate, c.update)
	p.EveryOrWhen("retention", interval, c.wake, c.pass)
}

func get(ctx context.Context, tx *call.Tx, _ api.Empty) (out api.Retention, err error) {
	if err := tx.QueryRow(ctx, "select days, pg_database_size(current_database()) from retention").Scan(&out.Days, &out.DatabaseBytes); err != nil {
		return out, err
	}
	compaction, err := feed.Compacted(ctx, tx)
	out.CompactedTo, out.OldestCursor, out.RemovedEvents = compaction.ScannedAt, compaction.LastRemoved, compaction.Removed
	return out, err
}

func (c compactor) update(ctx context.Context, tx *call.Tx, in api.RetentionUpdateInput) (api.Retention, error) {
	if in.Days != 0 && in.Days < minDays {
		return api.Retention{}, words.Invalid("days", "retention.too_short", "least", minDays)
	}
	tag, err := tx.Exec(ctx, "update retention set days = $1 where days <> $1", in.Days)
	switch {
	case err != nil:
		return api.Retention{}, err
	case tag.RowsAffected() == 0:
	case in.Days == 0:
		tx.Notice("", "", words.New("notice.retention_off", "member", tx.Actor.Name))
	default:
		tx.Notice("", "", words.New("notice.retention_on", "member", tx.Actor.Name, "count", in.Days))
	}
	tx.AfterCommit(c.start)
	return get(ctx, tx, api.Empty{})
}
