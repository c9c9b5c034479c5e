// Package feed stores the event log and follows it for this server's readers.
package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
)

const appendSQL = `
with head as (update log_head set seq = seq + cardinality($1::text[]) returning seq - cardinality($1::text[]) as before),
added as (
    insert into events (seq, type, at, actor, via, project, task, data)
    select head.before + e.n, e.type, $7, e.actor, e.via, e.project, e.task, e.data
    from head, unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::jsonb[])
        with ordinality e(type, actor, via, project, task, data, n))
select before from head`

// AwaitTurn queues the wait for the log. From there to its commit a transaction
// runs alone among those that add events, so little may follow. Writers that wait
// here form one queue, where those that wait on the counter's row would all wake
// at each commit and walk the row's versions.
func AwaitTurn(tx *store.Tx) { tx.Queue("select pg_advisory_xact_lock($1, 0)", store.LockLog) }

// Append queues the statement that stores events, after AwaitTurn. Once it has been sent, they have their seq and time.
func Append(tx *store.Tx, at time.Time, events []api.Event) (err error) {
	n := len(events)
	types, actors, vias, projects, tasks := make([]string, n), make([]string, n), make([]string, n), make([]string, n), make([]string, n)
	data := make([][]byte, n)
	for i, e := range events {
		types[i], actors[i], vias[i], projects[i], tasks[i] = string(e.Type), e.Actor, e.Via, e.Project, e.Task
		if data[i], err = json.Marshal(e.Data); err != nil {
			return fmt.Errorf("encode %s: %w", e.Type, err)
		}
	}
	tx.Queue(appendSQL, types, actors, vias, projects, tasks, data, at).QueryRow(func(row pgx.Row) error {
		var before int64
		err := row.Scan(&before)
		for i := range events {
			events[i].Seq, events[i].At = before+int64(i)+1, at
		}
		return err
	})
	return nil
}

// Span bounds a read. After and Before are exclusive, and a zero Before is no bound.
type Span struct {
	After, Before int64
	NewestFirst   bool
	Limit         int
}

// Read returns the stored events that match, up to about a page's bytes. cut says that it left some out for their size.
func Read(ctx context.Context, db store.Querier, f Filter, span Span) (events []api.Event, cut bool, err error) {
	entries, cut, err := read(ctx, db, f, span, store.PageBytes)
	for _, entry := range entries {
		entry.Event = f.show(entry.Event)
	}
	return eventsOf(entries), cut, err
}

// BySeq returns the events with these numbers, oldest first.
func BySeq(ctx context.Context, db store.Querier, seqs ...int64) ([]api.Event, error) {
	entries, _, err := query(ctx, db, math.MaxInt, "events shown where seq = any($1) order by seq", seqs)
	return eventsOf(entries), err
}

// PageBySeq is BySeq for the oldest of them, up to about a page's bytes.
func PageBySeq(ctx context.Context, db store.Querier, seqs []int64) ([]api.Event, error) {
	entries, _, err := query(ctx, db, store.PageBytes, "events shown where seq = any($1) order by seq", seqs)
	return eventsOf(entries), err
}

func read(ctx context.Context, db store.Querier, f Filter, span Span, bytes int) ([]*Entry, bool, error) {
	var where store.Where
	// The subquery hides the number, so that following the log is not planned anew each time.
	where.And("seq > (select ?::bigint)", span.After)
	if span.Before > 0 {
		where.And("seq < ?", span.Before)
	}
	f.narrow(&where)
	order := "seq"
	if span.NewestFirst {
		order += " desc"
	}
	order += " limit " + strconv.Itoa(span.Limit)
	if len(f.Types) == 0 {
		return query(ctx, db, bytes, "events shown where "+where.String()+" order by "+order, where.Args...)
	}
	types := where.Arg(slices.Compact(slices.Sorted(slices.Values(f.Types))))
	byType := "type, "
	if span.NewestFirst {
		byType = "type desc, "
	}
	// One index range per type keeps a rare type cheap in a long log. With a plain = the planner would drop the type
	// from the order, and might then walk the whole log by seq.
	seqs := "select seq from unnest(" + types + "::text[]) wanted(name), lateral (select seq from events where " + where.String() +
		" and type = any(array[wanted.name]) order by " + byType + order + ") typed order by " + order
	// Events of one type lie far apart. They are fetched oldest first, since a disk reads ahead only in that direction.
	return query(ctx, db, bytes, "(select * from events where seq = any(array("+seqs+")) order by seq offset 0) shown order by "+order, where.Args...)
}

// entryOverhead stands for what an event takes beside its data.
const entryOverhead = 200

func query(ctx context.Context, db store.Querier, bytes int, from string, args ...any) ([]*Entry, bool, error) {
	rows, err := db.Query(ctx, "select seq, type, at, actor, via, project, task, "+currentData+" from "+from, args...)
	if err != nil {
		return nil, false, err
	}
	return store.CollectPage(rows, bytes, func(row pgx.Row) (*Entry, error) {
		values := rows.RawValues()
		e := &Entry{size: len(values[len(values)-1]) + entryOverhead}
		return e, row.Scan(&e.Seq, &e.Type, &e.At, &e.Actor, &e.Via, &e.Project, &e.Task, &e.Data)
	})
}

func eventsOf(entries []*Entry) []api.Event {
	events := make([]api.Event, len(entries))
	for i, entry := range entries {
		events[i] = entry.Event
	}
	return events
}
