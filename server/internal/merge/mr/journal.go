package mr

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"uix.su/teamboard/server/internal/merge/mr/mrdb"
	"uix.su/teamboard/server/internal/store"
)

// Journal is the merge queue's record of its dealings with the forge over one request.
type Journal struct {
	Task    string          `json:"task"`
	Entries json.RawMessage `json:"journal"`
	// TurnAt is since when the others wait for its checks. Refused marks a merge that the forge refused, which they need not wait for.
	TurnAt  time.Time `json:"turn_at,omitzero"`
	Refused bool      `json:"refused"`
	// Version is the one that was read, and stops a queue that has lost its lock from writing.
	Version int `json:"journal_version"`
	// Due and Settled, unless nil, replace the request's marks. Settled says that nothing is left to do in the forge.
	Due     *bool `json:"due"`
	Settled *bool `json:"settled"`
}

// Unsettled returns the journals of a project's requests that may need something done in the forge.
func Unsettled(ctx context.Context, db store.Querier, project string) ([]Journal, error) {
	rows, err := mrdb.New(db).JournalListUnsettled(ctx, project)
	journals := make([]Journal, len(rows))
	for i, row := range rows {
		journals[i] = journalOf(mrdb.JournalGetRow(row))
	}
	return journals, err
}

// ReadJournal returns one request's journal.
func ReadJournal(ctx context.Context, db store.Querier, task string) (Journal, error) {
	row, err := mrdb.New(db).JournalGet(ctx, task)
	return journalOf(row), err
}

func journalOf(row mrdb.JournalGetRow) Journal {
	return Journal{Task: row.Task, Entries: row.Journal, TurnAt: *cmp.Or(row.TurnAt, &time.Time{}), Refused: row.Refused, Version: row.JournalVersion}
}

// PutJournals stores journals, and reports whether all were still at their versions.
func PutJournals(ctx context.Context, db store.Querier, journals []Journal) (current bool, err error) {
	encoded := make([][]byte, len(journals))
	for i, journal := range journals {
		if encoded[i], err = json.Marshal(journal); err != nil {
			return false, err
		}
	}
	stored, err := mrdb.New(db).JournalPut(ctx, encoded)
	return stored == int64(len(journals)), err
}

// ClaimDue returns, by project, the tasks whose requests have changed. Each change goes to one server.
func ClaimDue(ctx context.Context, db store.Querier) (map[string][]string, error) {
	rows, err := mrdb.New(db).RequestClaimDue(ctx)
	due := map[string][]string{}
	for _, row := range rows {
		due[row.Project] = append(due[row.Project], row.Task)
	}
	return due, err
}

// UnsettledProjects lists the projects that have unsettled requests.
func UnsettledProjects(ctx context.Context, db store.Querier) ([]string, error) {
	return mrdb.New(db).RequestListUnsettledProjects(ctx)
}

// SettleProject gives up on tidying after the requests of a project that no longer has a repository.
func SettleProject(ctx context.Context, db store.Querier, project string) error {
	return mrdb.New(db).RequestSettleProject(ctx, project)
}

// RenameRepository lets a project's journals keep their pull requests when the repository's ID changes with its name.
// A pass that began under the old name then finds its versions outdated.
func RenameRepository(ctx context.Context, db store.Querier, project, oldID, newID string) error {
	return mrdb.New(db).JournalRenameRepository(ctx, newID, project, oldID)
}
