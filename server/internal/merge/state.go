package merge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mergedb"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// request is a task's merge request as a pass has read it.
type request struct {
	*task.Task
	policy  api.Policy
	state   state
	version int
	// pull is the zero value until follow has read or opened one.
	pull forge.Pull
	// followed says that this pass has brought it in step, and failed that it could not.
	followed, failed bool
	// inLine says that it had been accepted when the pass read all of the project's.
	inLine bool
}

// state is the tracker's record of its dealings with the forge over one task.
// Only the holder of the repository's lock writes it.
type state struct {
	// Published is the head that the task's branch was last known to have.
	Published string `json:"published,omitempty"`
	// Told is the id of the last of the board's reviews that a pull request was told of.
	Told int64 `json:"told,omitempty"`
	// Fault says why the forge could not be worked with, as of FaultAt.
	Fault   string    `json:"fault,omitempty"`
	FaultAt time.Time `json:"fault_at,omitzero"`
	// FaultNoticed says that the fault has lasted, and the feed was told.
	FaultNoticed bool `json:"fault_noticed,omitempty"`

	Pull     pullState     `json:"pull,omitzero"`
	Revision revisionState `json:"revision,omitzero"`
}

type pullState struct {
	Repository string `json:"repository"`
	Number     int64  `json:"number"`
	// Revision is the one that it was last opened or updated for.
	Revision string `json:"revision"`
	// Closed says that it has been closed, so that its being open is a reopening.
	Closed bool `json:"closed,omitempty"`
	// Read lists the verdicts that were dealt with, and Unlinked those that wait for their account's link.
	Read     []int64 `json:"read,omitempty"`
	Unlinked []int64 `json:"unlinked,omitempty"`
}

// revisionState starts afresh with each revision.
type revisionState struct {
	ID string `json:"id"`
	// Heads are the submitted head and its clean updates, the last of them since HeadAt.
	Heads  []string  `json:"heads"`
	HeadAt time.Time `json:"head_at"`
	// Status is the head and the state of the last review status that was posted.
	Status string `json:"status,omitempty"`

	// Update is a merge of the base, recorded before it is pushed to the branch.
	Update string    `json:"update,omitempty"`
	TurnAt time.Time `json:"turn_at,omitzero"`
	Wait   string    `json:"wait,omitempty"`
	// Stuck marks a merge that was refused, which others need not wait for.
	Stuck bool `json:"stuck,omitempty"`

	// Merge is recorded before it is made, and stays while the task is merging.
	Merge      forge.Commit `json:"merge,omitzero"`
	Tries      int          `json:"tries,omitempty"`
	Unanswered int          `json:"unanswered,omitempty"`
	TriedAt    time.Time    `json:"tried_at,omitzero"`
	// Commits are those that were offered to the base branch, the one that landed last.
	Commits []string `json:"commits,omitempty"`
}

// errChanged abandons a step whose task has moved on. That change has queued a pass of its own.
var errChanged = errors.New("the task has changed meanwhile")

func loadRequests(ctx context.Context, tx *call.Tx, project string) ([]*request, error) {
	rows, err := mergedb.New(tx).MergeListUnsettled(ctx, project)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(rows))
	for i, row := range rows {
		keys[i] = row.Task
	}
	tasks, err := task.LoadAll(ctx, tx, keys)
	if err != nil {
		return nil, err
	}
	requests := make([]*request, len(rows))
	for i, row := range rows {
		m := &request{Task: tasks[i], version: row.Version, inLine: tasks[i].AcceptedAt != nil}
		if m.policy, err = task.Policy(ctx, tx, m.Task); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(row.State, &m.state); err != nil {
			return nil, err
		}
		requests[i] = m
	}
	return requests, nil
}

// change commits fn's change to the task together with m's state, provided
// that the task is still what the pass has judged. fn may run more than once.
func (p *pass) change(ctx context.Context, m *request, fn func(ctx context.Context, tx *call.Tx, t *task.Task) error) error {
	ctx = context.WithValue(ctx, ownChange{}, m.Key)
	var t *task.Task
	err := p.pipeline.System(ctx, func(tx *call.Tx) (err error) {
		if t, err = task.Find(ctx, tx, m.Key); err != nil {
			return err
		}
		if t.Revision != m.Revision || t.Status != m.Status || *t.MR != *m.MR {
			return errChanged
		}
		if err := fn(ctx, tx, t); err != nil {
			return err
		}
		if err := p.reviews.SetMergeWait(ctx, tx, t, m.state.wait()); err != nil {
			return err
		}
		return m.store(ctx, tx)
	})
	if err == nil {
		m.Task, m.version = t, m.version+1
	}
	return err
}

// show commits m's state, and what its task says it waits for.
func (p *pass) show(ctx context.Context, m *request) error {
	return p.change(ctx, m, func(context.Context, *call.Tx, *task.Task) error { return nil })
}

// remember commits m's state alone, whatever has become of the task.
func (p *pass) remember(ctx context.Context, m *request) error {
	err := p.pipeline.SystemAs(ctx, call.Unlocked, func(tx *call.Tx) error { return m.store(ctx, tx) })
	if err == nil {
		m.version++
	}
	return err
}

// store checks the version, which stops a pass that has lost its lock with its connection.
func (m *request) store(ctx context.Context, tx *call.Tx) error {
	raw, err := json.Marshal(m.state)
	if err != nil {
		return err
	}
	saved, err := mergedb.New(tx).MergeSave(ctx, m.Key, raw, m.version)
	if err == nil && saved == 0 {
		return errChanged
	}
	return err
}

func (s state) wait() string { return cmp.Or(s.Fault, s.Revision.Wait) }

func (m *request) accepted() bool { return review.Accepted(m.Task) }

// tested reports a policy under which the merged tree must be one that machines have seen.
func tested(policy api.Policy) bool { return policy.CI || len(policy.Checks) > 0 }

func (m *request) reload(ctx context.Context, p *call.Pipeline) error {
	row, err := mergedb.New(p.DB).MergeGet(ctx, m.Key)
	if err != nil {
		return err
	}
	m.state = state{}
	return json.Unmarshal(row.State, &m.state)
}
