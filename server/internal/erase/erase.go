// Package erase removes a message, a file, a task's earlier texts, a project or a member for good.
//
// It is the one package that writes other packages' tables, so that all the places which
// content reaches are named side by side. Its tests search the whole database for what was erased.
package erase

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/repository"
)

type rules struct{ files *file.Rules }

// Register adds the operations to p, and has this server drop its clones of the repositories that no project has.
func Register(p *call.Pipeline, files *file.Rules, forges *repository.Forges) {
	r := rules{files}
	call.Handle(p, api.ChatDelete, r.deleteMessage)
	call.Handle(p, api.ChatReplies, listReplies)
	call.HandleSteps(p, api.FilePurge, r.purgeFile)
	call.Handle(p, api.TaskPurgeHistory, purgeHistory)
	call.Handle(p, api.ProjectDelete, r.deleteProject)
	call.Handle(p, api.MemberDelete, deleteMember)
	pruneClones(p, forges)
}

// erasure follows some content to the records that have quoted it.
type erasure struct {
	tx *call.Tx
	// project is where the content was. What was in the team room may be quoted in any project.
	project string
	// since is when it was written, before which nothing can have quoted it.
	since time.Time
	text  *erasedText

	// events have lost their content, and files are gone.
	events []int64
	files  []string
	// runs have lost their transcripts. asks and messages have lost some words.
	runs, asks []string
	messages   []int64
	// elided are the events of Asks, runs and notices that have lost some words, which readers with copies are told of.
	elided []int64
}

// inScope selects the rows that may quote content of the project $1.
const inScope = "($1 = '' or project in ($1, ''))"

// spread clears every record that quotes the content. given are the runs that are known to have read it.
func (e *erasure) spread(ctx context.Context, given ...string) error {
	if err := e.clearRuns(ctx, given); err != nil {
		return err
	}
	if err := e.clearAsks(ctx); err != nil {
		return err
	}
	if err := e.clearNotices(ctx); err != nil {
		return err
	}
	if err := e.clearMessages(ctx); err != nil {
		return err
	}
	if err := e.clearEarlierTexts(ctx); err != nil {
		return err
	}
	refs, marks := []string{}, []string{}
	for _, seq := range slices.Concat(e.messages, e.events) {
		ref := strconv.FormatInt(seq, 10)
		refs, marks = append(refs, ref), append(marks, `"seq":`+ref, `"edits":`+ref)
	}
	unindex(e.tx, "kind = 'message' and ref = any($1)", refs)
	forgetResultsWith(e.tx, e.since, slices.Concat(marks, e.runs, e.asks))
	return nil
}

// elide is rewrite for events that get no message_edited.
func (e *erasure) elide(ctx context.Context, change func(*api.Event), condition string, args ...any) error {
	changed, err := rewrite(ctx, e.tx, change, condition, args...)
	for _, event := range changed {
		e.elided = append(e.elided, event.Seq)
	}
	return err
}

// unindex removes entries from the search index. Moving last_id undoes any batch that was read before the erasure.
func unindex(tx *call.Tx, condition string, args ...any) {
	tx.Queue("update search_position set last_id = last_id + 1")
	tx.Queue("delete from search_entries where "+condition, args...)
}

// forgetResults empties stored results, and keeps their keys: a late repeat must not write the content again.
func forgetResults(tx *call.Tx, condition string, args ...any) {
	tx.Queue("update idempotency set result = '' where "+condition, args...)
}

// forgetResultsWith is forgetResults for those since a time that hold one of these ids, or a seq with its field's name.
func forgetResultsWith(tx *call.Tx, since time.Time, marks []string) {
	forgetResults(tx, `at >= $1 and exists (select from regexp_matches(convert_from(result, 'UTF8'), '"(?:seq|edits)":\d+|[a-z]+_[a-z0-9]{20}', 'g') found
		where found[1] = any($2))`, since, marks)
}

// column returns the values of a query's one column.
func column[T any](ctx context.Context, tx *call.Tx, sql string, args ...any) ([]T, error) {
	rows, err := tx.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowTo[T])
}

// records returns a query's rows, with the columns in the order of T's fields.
func records[T any](ctx context.Context, tx *call.Tx, sql string, args ...any) ([]T, error) {
	rows, err := tx.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}
