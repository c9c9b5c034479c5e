// Package ask keeps the questions and permission requests that wait for a
// person. What an Ask means for a task or a run is up to the rules that react
// to its events.
package ask

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask/askdb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

// Register adds the operations to p.
func Register(p *call.Pipeline) {
	call.Handle(p, api.AskCreate, create)
	call.Handle(p, api.AskGet, get)
	call.Handle(p, api.AskList, list)
	call.Handle(p, api.AskAnswer, answer)
	p.React(expireWithRun, api.EventRunEnded)
	p.Every("expire asks", time.Second, func(ctx context.Context) error { return expireOverdue(ctx, p) })
}

func get(ctx context.Context, tx *call.Tx, in api.AskInput) (api.Ask, error) {
	row, err := askdb.New(tx).AskGet(ctx, in.Ask)
	if store.Missing(err) || (err == nil && !tx.Actor.Sees(row.Project)) {
		return api.Ask{}, api.Errorf(api.CodeNotFound, "there is no Ask %.64q", in.Ask)
	}
	return show(row), err
}

type sortKey struct {
	At *time.Time
	ID string
}

func list(ctx context.Context, tx *call.Tx, in api.AskListInput) (page api.List[api.Ask], err error) {
	after, err := call.After[sortKey](ctx, tx, in.Page)
	if err != nil {
		return page, err
	}
	after, task := cmp.Or(after, &sortKey{}), strings.ToUpper(in.Task)
	if task != "" {
		project, err := askdb.New(tx).AskTaskProject(ctx, task)
		if store.Missing(err) || (err == nil && !tx.Actor.Sees(project)) {
			return page, api.Errorf(api.CodeNotFound, "there is no task %.40q", in.Task)
		} else if err != nil {
			return page, err
		}
	}
	rows, err := askdb.New(tx).AskList(ctx, askdb.AskListParams{
		State: in.State, Task: task, Projects: tx.Actor.Projects, BeforeAt: after.At, BeforeID: after.ID, Size: in.Size() + 1,
	})
	if err != nil {
		return page, err
	}
	return call.List(ctx, tx, in.Page, showAll(rows), func(i int) sortKey { return sortKey{&rows[i].CreatedAt, rows[i].ID} })
}

// OpenOn returns a task's open Asks, oldest first; for "", those of no task.
func OpenOn(ctx context.Context, tx *call.Tx, task string) ([]api.Ask, error) {
	rows, err := askdb.New(tx).AskListOpen(ctx, task)
	return showAll(rows), err
}

// Blocking returns the open Asks that hold up a task.
func Blocking(ctx context.Context, tx *call.Tx, task string) ([]api.Ask, error) {
	rows, err := askdb.New(tx).AskListOpen(ctx, task)
	return showAll(slices.DeleteFunc(rows, func(row askdb.Ask) bool { return !row.Blocks })), err
}

func showAll(rows []askdb.Ask) []api.Ask {
	asks := make([]api.Ask, len(rows))
	for i, row := range rows {
		asks[i] = show(row)
	}
	return asks
}

func show(row askdb.Ask) api.Ask {
	return api.Ask{
		ID: row.ID, Kind: row.Kind, Project: row.Project, Task: row.Task, From: row.Asker, Run: row.Run,
		Code: row.Code, Args: row.Args, Text: row.Text, Options: row.Options, State: row.State,
		Answer: row.Answer, AnsweredBy: row.AnsweredBy, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt,
	}
}

func emit(tx *call.Tx, event api.EventType, row askdb.Ask) api.Ask {
	ask := show(row)
	tx.Emit(api.Event{Type: event, Project: ask.Project, Task: ask.Task, Data: api.EventData{Ask: &ask}})
	return ask
}
