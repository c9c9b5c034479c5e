package erase

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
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
	// One that is live, or has only just ended, has more to append.
	e.tx.Queue("update runs set transcript_erased = true where id = any($1)", readers)
	for _, run := range doubtful {
		if err := e.elideTranscript(ctx, run); err != nil {
			return err
		}
	}
	for _, r := range runs {
		e.tx.Queue("update runs set activity = '', reason = $2, wording = $3 where id = $1", r.ID, e.text.stripRecord(r.Reason), e.text.stripWording(r.Wording))
	}
	return e.elide(ctx, func(event *api.Event) {
		r := *event.Data.Run
		r.Activity, r.Reason, r.Wording = "", e.text.stripRecord(r.Reason), e.text.stripWording(r.Wording)
		event.Data.Run = &r
	}, "type in ('run_started', 'run_ended') and at >= $1 and data #>> '{run,id}' = any($2)", e.since, e.runs)
}

func (e *erasure) findRuns(ctx context.Context) (readers, doubtful []string, err error) {
	if e.text.isEmpty {
		return nil, nil, nil
	}
	// A run may have read it from any project, through a search or a dependency.
	rows, err := e.tx.Query(ctx, "select id, reason || "+transcriptText+" from runs r where ended_at is null or ended_at >= $1", e.since)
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

// clearRunsElsewhere follows a project's tasks and messages into the transcripts of other projects and of the team room.
func clearRunsElsewhere(ctx context.Context, tx *call.Tx, project string) error {
	// A prompt tells of the tasks that its own builds on.
	given, err := column[string](ctx, tx, `select id from runs where project <> $1 and kind <> 'check'
		and task in (select task from dependencies where depends_on in (select key from tasks where project = $1))`, project)
	if err != nil {
		return err
	}
	texts, err := column[string](ctx, tx, `select text from (
		select text, sum(octet_length(text)) over (order by at desc rows unbounded preceding) as total from (
			select unnest(array[title, description, acceptance, result]) as text, updated_at as at from tasks where project = $1
			union all select data ->> 'text', at from events where type = 'message' and project = $1
		) written where text <> '') newest where total <= $2`, project, quotedBytes)
	if err != nil {
		return err
	}
	e := &erasure{tx: tx, text: newErasedText("", texts...).borrowed()}
	if err := tx.QueryRow(ctx, "select coalesce((select at from events where project = $1 order by seq limit 1), now())", project).Scan(&e.since); err != nil {
		return err
	}
	// Its own transcripts need not be searched.
	tx.Queue("delete from transcripts where "+ofRuns, project)
	if err := e.clearRuns(ctx, given); err != nil {
		return err
	}
	forgetResultsWith(tx, e.since, e.runs)
	return nil
}
