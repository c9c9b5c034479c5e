package erase

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
)

// transcriptText joins the entries of the run r, since a text is stored in the pieces in which it was streamed.
const transcriptText = `(select coalesce(string_agg(concat(entry ->> 'text', entry ->> 'input', entry ->> 'output'), '' order by position), '')
	from transcripts where run = r.id)`

type ending struct {
	ID, Reason string
	Wording    api.Wording
}

// clearRuns erases the whole transcript of each run that has read the content, since a model repeats what it
// reads in words of its own. A run that only has a few of the same words may have them by chance, and loses no more.
func (e *erasure) clearRuns(ctx context.Context, given []string) error {
	readers, doubtful, err := e.findRuns(ctx)
	if err != nil {
		return err
	}
	readers = append(readers, given...)
	e.runs = slices.Concat(readers, doubtful)
	// The lock waits for an append that is under way, whose entries then go with the others.
	runs, err := records[ending](ctx, e.tx, "select id, reason, wording from runs where id = any($1) order by id for no key update", e.runs)
	if err != nil || len(runs) == 0 {
		return err
	}
	e.tx.Queue("delete from transcripts where run = any($1)", readers)
	for _, run := range doubtful {
		if err := e.elideTranscript(ctx, run); err != nil {
			return err
		}
	}
	for _, r := range runs {
		e.tx.Queue("update runs set activity = '', reason = $2, wording = $3 where id = $1", r.ID, e.text.stripRecord(r.Reason), e.text.stripWording(r.Wording))
	}
	_, err = rewrite(ctx, e.tx, func(event *api.Event) {
		r := *event.Data.Run
		r.Activity, r.Reason, r.Wording = "", e.text.stripRecord(r.Reason), e.text.stripWording(r.Wording)
		event.Data.Run = &r
	}, "type in ('run_started', 'run_ended') and at >= $1 and data #>> '{run,id}' = any($2)", e.since, e.runs)
	return err
}

func (e *erasure) findRuns(ctx context.Context) (readers, doubtful []string, err error) {
	if e.text.isEmpty {
		return nil, nil, nil
	}
	rows, err := e.tx.Query(ctx, "select id, reason || "+transcriptText+" from runs r where "+inScope+" and (ended_at is null or ended_at >= $2)", e.project, e.since)
	if err != nil {
		return nil, nil, err
	}
	var id, text string
	_, err = pgx.ForEachRow(rows, []any{&id, &text}, func() error {
		switch {
		case !e.text.foundIn(text):
		case e.text.surelyIn(text):
			readers = append(readers, id)
		default:
			doubtful = append(doubtful, id)
		}
		return nil
	})
	return readers, doubtful, err
}

// elideTranscript takes the words out of each entry. If they lie across two, the whole transcript goes after all.
func (e *erasure) elideTranscript(ctx context.Context, run string) error {
	entries, err := column[api.Entry](ctx, e.tx, "select entry from transcripts where run = $1 order by position", run)
	var left strings.Builder
	for _, entry := range entries {
		next := entry
		for _, text := range []*string{&next.Text, &next.Input, &next.Output} {
			*text = e.text.pieces.Replace(*text)
			left.WriteString(*text)
		}
		if next != entry {
			e.tx.Queue("update transcripts set entry = $3 where run = $1 and position = $2", run, entry.Index, next)
		}
	}
	if e.text.foundIn(left.String()) {
		e.tx.Queue("delete from transcripts where run = $1", run)
	}
	return err
}
