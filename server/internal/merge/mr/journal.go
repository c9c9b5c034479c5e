package mr

import (
	"context"
	"encoding/json"

	"uix.su/teamboard/server/internal/merge/mr/mrdb"
	"uix.su/teamboard/server/internal/store"
)

// Journal is the merge queue's record of its dealings with the forge over one request.
type Journal struct {
	Task    string          `json:"task"`
	Entries json.RawMessage `json:"journal"`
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
		journals[i] = Journal{Task: row.Task, Entries: row.Journal, Version: row.JournalVersion}
	}
	return journals, err
}

// ReadJournal returns one request's entries.
func ReadJournal(ctx context.Context, db store.Querier, task string) (json.RawMessage, error) {
	return mrdb.New(db).JournalGet(ctx, task)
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
