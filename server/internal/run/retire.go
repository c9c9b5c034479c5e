package run

import (
	"context"
	"time"

	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run/rundb"
)

// transcriptDays is how long a transcript's entries are kept.
const transcriptDays = 30

// forgetTranscripts deletes old entries one run at a time. A transcript is bounded, so each transaction is short.
func forgetTranscripts(ctx context.Context, p *call.Pipeline) error {
	db, before := rundb.New(p.DB), p.Now().AddDate(0, 0, -transcriptDays)
	runs, err := db.TranscriptListOld(ctx, before)
	if err != nil {
		return err
	}
	for _, id := range runs {
		if err := db.TranscriptForget(ctx, id, before); err != nil {
			return err
		}
	}
	return nil
}

// Retire removes some of the runs that ended before a time, and reports whether there were any. Their cost stays with
// their tasks. Work runs are never removed: they say who did a task, and so who may not approve it.
// Nor is a run whose question is open, since the answer finds its way back through it.
func Retire(ctx context.Context, tx *call.Tx, before time.Time, batch int) (bool, error) {
	removed, err := rundb.New(tx).RunRetire(ctx, before, batch)
	return removed > 0, err
}
