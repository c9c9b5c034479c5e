// Package feed stores the event log and follows it for this server's readers.
package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
)

// Querier is a pool or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

const appendSQL = `
with head as (update log_head set seq = seq + cardinality($1::text[]) returning seq - cardinality($1::text[]) as before)
insert into events (seq, type, at, actor, via, project, task, data)
select head.before + e.n, e.type, now(), e.actor, e.via, e.project, e.task, e.data
from head, unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::jsonb[])
    with ordinality e(type, actor, via, project, task, data, n)
returning seq, at`

// TurnSQL goes before Append's statement. Writers that wait on it form one
// queue, where those that wait on the counter's row would all wake at each
// commit and walk the row's versions.
var TurnSQL = fmt.Sprintf("select pg_advisory_xact_lock(%d, 0)", store.LockLog)

// Append returns the statement that stores events. It locks the log's counter
// until the commit, so it belongs at the end of a transaction.
func Append(events []api.Event) (sql string, args []any, err error) {
	n := len(events)
	types, actors, vias, projects, tasks := make([]string, n), make([]string, n), make([]string, n), make([]string, n), make([]string, n)
	data := make([][]byte, n)
	for i, e := range events {
		types[i], actors[i], vias[i], projects[i], tasks[i] = string(e.Type), e.Actor, e.Via, e.Project, e.Task
		if data[i], err = json.Marshal(e.Data); err != nil {
			return "", nil, fmt.Errorf("encode %s: %w", e.Type, err)
		}
	}
	return appendSQL, []any{types, actors, vias, projects, tasks, data}, nil
}

// Filter selects events. Its zero value selects all.
type Filter struct {
	// Visible is the reader's projects; nil is all. Events of no project are visible to everyone.
	Visible []string
	Project string
	Task    string
	Types   []api.EventType
}

// Match is the filter as Read applies it.
func (f Filter) Match(e *api.Event) bool {
	return (f.Visible == nil || e.Project == "" || slices.Contains(f.Visible, e.Project)) &&
		(f.Project == "" || f.Project == e.Project) &&
		(f.Task == "" || f.Task == e.Task) &&
		(len(f.Types) == 0 || slices.Contains(f.Types, e.Type))
}

// Span bounds a read. After and Before are exclusive, and a zero Before is no bound.
type Span struct {
	After, Before int64
	NewestFirst   bool
	Limit         int
}

// Read returns the stored events that match.
func Read(ctx context.Context, db Querier, f Filter, span Span) ([]api.Event, error) {
	var where store.Where
	where.And("seq > ?", span.After)
	if span.Before > 0 {
		where.And("seq < ?", span.Before)
	}
	where.Within(f.Visible)
	where.Equal("project", f.Project)
	where.Equal("task", f.Task)
	order := " order by seq"
	if span.NewestFirst {
		order += " desc"
	}
	order += " limit " + strconv.Itoa(span.Limit)
	from := "events where " + where.String()
	if len(f.Types) > 0 {
		// One index range per type keeps a rare type cheap in a long log.
		types := where.Arg(slices.Compact(slices.Sorted(slices.Values(f.Types))))
		from = "unnest(" + types + "::text[]) wanted(name), lateral (select * from " + from + " and type = wanted.name" + order + ") e"
	}
	return query(ctx, db, from+order, where.Args...)
}

// BySeq returns the events with these numbers, oldest first.
func BySeq(ctx context.Context, db Querier, seqs ...int64) ([]api.Event, error) {
	return query(ctx, db, "events where seq = any($1) order by seq", seqs)
}

func query(ctx context.Context, db Querier, from string, args ...any) ([]api.Event, error) {
	rows, err := db.Query(ctx, "select seq, type, at, actor, via, project, task, data from "+from, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (e api.Event, err error) {
		err = row.Scan(&e.Seq, &e.Type, &e.At, &e.Actor, &e.Via, &e.Project, &e.Task, &e.Data)
		return e, err
	})
}
