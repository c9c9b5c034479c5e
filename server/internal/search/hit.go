package search

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
)

// selectEntries is one look-up by key for each row. It is not sqlc's, which would gather all the bodies first.
const selectEntries = `select e.kind, e.ref, e.project, e.task, e.title, e.body
	from generate_subscripts($1::text[], 1) n, lateral (
		select kind, ref, project, task, title, body from search_entries
		where kind = ($1::text[])[n] and ref = ($2::text[])[n] limit 1
	) e order by n`

// loadHits holds one body at a time, and keeps only its snippet.
func loadHits(ctx context.Context, db store.Querier, found []candidate, terms []term) ([]api.Hit, error) {
	var kinds, refs []string
	for _, c := range found {
		kinds, refs = append(kinds, c.Kind), append(refs, c.Ref)
	}
	rows, err := db.Query(ctx, selectEntries, kinds, refs)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (api.Hit, error) {
		var e entry
		err := row.Scan(&e.Kind, &e.Ref, &e.Project, &e.Task, &e.Title, &e.Body)
		return e.hit(terms), err
	})
}

func (e *entry) hit(terms []term) api.Hit {
	h := api.Hit{Kind: e.Kind, Project: e.Project, Task: e.Task, Title: e.Title}
	switch e.Kind {
	case api.HitMessage:
		h.Seq, _ = strconv.ParseInt(e.Ref, 10, 64) // The index wrote it from a number.
	case api.HitFile:
		h.Path = e.Title
	}
	if h.Snippet, h.Matches = snippet(e.Body, terms); len(h.Matches) == 0 && e.Kind != api.HitMessage {
		h.Snippet, h.Matches = snippet(e.Title, terms)
	}
	return h
}
