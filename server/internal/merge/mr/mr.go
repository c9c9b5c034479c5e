// Package mr stores merge requests. A task carries its request and saves it with
// itself, review opens and closes it, and the merge queue lands it.
package mr

import (
	"context"
	"encoding/json"
	"math"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr/mrdb"
)

// Request is a task's merge request. The zero value stands for none. Its JSON names are the table's columns.
type Request struct {
	api.MR
	TaskID  int64  `json:"task_id"`
	Project string `json:"project"`
	// Onto is the tip of the base branch against which the change is shown. Head merges cleanly into it.
	Onto string `json:"onto"`
	// Source is a branch that holds the head, from which the task's next run starts. Empty is the base.
	Source string `json:"source"`
	// Conflicts are the files for which it was returned.
	Conflicts []string `json:"conflicts"`
	CI
	// QueuedAt is its place in the merge queue, which it keeps while checks repeat after an update.
	QueuedAt *time.Time `json:"queued_at"`
	// Merging freezes the task while a write to the forge is in flight.
	Merging bool `json:"merging"`
	// Wait says what it waits for once it is accepted. Empty is its turn.
	Wait        string      `json:"wait"`
	WaitWording api.Wording `json:"wait_wording"`
	// Stuck says why it waits, if only a person can end that.
	Stuck string `json:"stuck"`
	// Stalled says that its repository does not answer.
	Stalled bool `json:"stalled"`
	// Due says that it has changed since a server last took it up.
	Due bool `json:"due"`
}

// Exists reports whether the task has ever had a merge request.
func (r Request) Exists() bool { return r.State != "" }

// Open reports commits that are not merged.
func (r Request) Open() bool { return r.State == api.MROpen }

// Unread reports a submission that was taken while its repository did not answer. Its Head is as it was submitted, and may be empty.
func (r Request) Unread() bool { return r.Open() && r.Onto == "" }

// IntoFeature reports a request that targets a feature's branch. No base branch has such a name.
func (r Request) IntoFeature() bool { return strings.HasPrefix(r.BaseBranch, branchPrefix) }

const branchPrefix = "teamboard/"

// Branch is a task's own branch, which only the tracker moves.
func Branch(key string) string { return branchPrefix + key }

// Shown returns the request as the API has it, or nil.
func (r Request) Shown() *api.MR {
	if !r.Exists() {
		return nil
	}
	return new(r.MR)
}

// Register adds mr.list.
func Register(p *call.Pipeline) { call.Handle(p, api.MRList, list) }

// Put stores requests, and marks them as due for the merge queue's attention.
func Put(ctx context.Context, tx *call.Tx, requests []Request) error {
	encoded, err := json.Marshal(requests)
	if err != nil {
		return err
	}
	return mrdb.New(tx.Later()).RequestPut(ctx, encoded)
}

// OpenIn lists the tasks of a project that have an open merge request, oldest first.
func OpenIn(ctx context.Context, tx *call.Tx, project string) ([]string, error) {
	return mrdb.New(tx).RequestListOpen(ctx, project)
}

func list(ctx context.Context, tx *call.Tx, in api.MRListInput) (page api.List[api.MR], err error) {
	params := mrdb.RequestListParams{State: in.State, Projects: tx.Listed(in.Project), Before: math.MaxInt64, Size: in.Size() + 1}
	if params.Project, err = tx.ProjectFilter(in.Project); err != nil {
		return page, err
	}
	if after, err := call.After[int64](tx, in.Page); err != nil {
		return page, err
	} else if after != nil {
		params.Before = *after
	}
	rows, err := mrdb.New(tx).RequestList(ctx, params)
	if err != nil {
		return page, err
	}
	items := make([]api.MR, len(rows))
	for i, r := range rows {
		items[i] = api.MR{Task: r.Task, Branch: r.Branch, BaseBranch: r.BaseBranch, Base: r.Base, Head: r.Head, State: r.State, URL: r.Url, MergeCommit: r.MergeCommit,
			SubmittedBranch: r.SubmittedBranch}
	}
	return call.List(tx, in.Page, items, func(i int) int64 { return rows[i].TaskID })
}
