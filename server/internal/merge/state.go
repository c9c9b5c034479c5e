package merge

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// request is a task's merge request as a pass has read it.
type request struct {
	*task.Task
	policy api.Policy
	// feature says that other tasks merge into its branch.
	feature bool
	state   state
	version int
	// pull is the zero value until follow has read or opened one.
	pull forge.Pull
	// followed says that this pass has brought it in step, and failed that it could not.
	followed, failed bool
	// accepted says that it waits for nothing but its merge.
	accepted bool
	// stands says that the base has moved, and its change is still the same.
	stands bool
	// held says that it would merge now, but for the jobs that run on the base.
	held bool
	// settled says that nothing is left to do in the forge.
	settled bool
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
	Fault   api.Wording `json:"fault,omitzero"`
	FaultAt time.Time   `json:"fault_at,omitzero"`
	// FaultNoticed says that the fault has lasted, and the feed was told.
	FaultNoticed bool  `json:"fault_noticed,omitempty"`
	FaultRival   rival `json:"fault_rival,omitzero"`
	// Dropped are commits that the branch got from the base, and that the base then lost.
	Dropped []string `json:"dropped,omitempty"`
	// Current is the tip of the base that was last merged into a feature's branch, or found to conflict with it.
	Current string `json:"current,omitempty"`

	Pull     pullState     `json:"pull,omitzero"`
	Revision revisionState `json:"revision,omitzero"`
}

type pullState struct {
	Repository string `json:"repository"`
	Number     int64  `json:"number"`
	// Revision is the one that it was last opened or updated for.
	Revision string `json:"revision"`
	// BaseBranch is the one that the merge request had when the two last agreed.
	BaseBranch string `json:"base_branch,omitempty"`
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
	// JobsAt is when the head JobsOn was first seen to have a job.
	JobsOn string    `json:"jobs_on,omitempty"`
	JobsAt time.Time `json:"jobs_at,omitzero"`
	// Status is the head and the state of the last review status that was posted.
	Status string `json:"status,omitempty"`

	// Searched is the tip of the base in which a change that is out of review was last looked for.
	Searched string `json:"searched,omitempty"`

	// Update is a merge of the base, recorded before it is pushed to the branch.
	Update string      `json:"update,omitempty"`
	Wait   api.Wording `json:"wait,omitzero"`
	Rival  rival       `json:"rival,omitzero"`
	// HeldAt is when it began to wait for the jobs of the base.
	HeldAt time.Time `json:"held_at,omitzero"`
	// TurnAt and Refused order the queue, and are columns; see mr.Journal.
	TurnAt  time.Time `json:"-"`
	Refused bool      `json:"-"`

	// Merge is recorded before it is made, and stays while the task is merging.
	Merge      forge.Commit `json:"merge,omitzero"`
	Tries      int          `json:"tries,omitempty"`
	Unanswered int          `json:"unanswered,omitempty"`
	TriedAt    time.Time    `json:"tried_at,omitzero"`
	// Squashed says why Merge is a squash, if the policy does not ask for one.
	Squashed *notice `json:"squashed,omitempty"`
	// Commits are those that were offered to the base branch, the one that landed last.
	Commits []string `json:"commits,omitempty"`
}

// errChanged abandons a step whose task has moved on. That change has queued a pass of its own.
var errChanged = errors.New("the task has changed meanwhile")

func loadRequests(ctx context.Context, tx *call.Tx, project string) ([]*request, error) {
	journals, err := mr.Unsettled(ctx, tx, project)
	if err != nil || len(journals) == 0 {
		return nil, err
	}
	keys := make([]string, len(journals))
	for i, journal := range journals {
		keys[i] = journal.Task
	}
	set := task.Open(tx)
	tasks, err := set.LoadWhole(ctx, keys)
	if err != nil {
		return nil, err
	}
	accepted, err := review.Accepted(ctx, tx, tasks...)
	requests := make([]*request, len(tasks))
	for i, t := range tasks {
		requests[i] = &request{Task: t, policy: set.Policy(t), feature: set.IsFeature(t), version: journals[i].Version, accepted: accepted[t.Key], inLine: t.MR.QueuedAt != nil}
		err = errors.Join(err, requests[i].read(journals[i]))
	}
	return requests, err
}

// edit is a pass's change to a task. It may run more than once.
type edit func(ctx context.Context, set *task.Set, t *task.Task) error

// change commits an edit of the task together with m's state, provided that the task is still what the pass has judged.
func (p *pass) change(ctx context.Context, m *request, edit edit) error {
	return p.changeAll(ctx, []*request{m}, edit)
}

func (p *pass) changeAll(ctx context.Context, requests []*request, edit edit) error {
	defer p.watchdog.rest()()
	var tasks []*task.Task
	var accepted map[string]bool
	keys := make([]string, len(requests))
	for i, m := range requests {
		keys[i] = m.Key
	}
	err := p.pipeline.System(ctx, func(tx *call.Tx) (err error) {
		set := task.Open(tx)
		if tasks, err = set.LoadWhole(ctx, keys); err != nil {
			return err
		}
		if len(tasks) < len(keys) {
			return errChanged // their project has been deleted
		}
		journals := make([]mr.Journal, len(requests))
		for i, m := range requests {
			if journals[i], err = m.apply(ctx, set, tasks[i], edit); err != nil {
				return err
			}
		}
		if err := review.Save(ctx, set); err != nil {
			return err
		}
		if accepted, err = review.Accepted(ctx, tx, tasks...); err != nil {
			return err
		}
		return putJournals(ctx, tx, journals...)
	})
	for i := 0; i < len(requests) && err == nil; i++ {
		m := requests[i]
		m.Task, m.version, m.accepted = tasks[i], m.version+1, accepted[m.Key]
	}
	return err
}

func (m *request) apply(ctx context.Context, set *task.Set, t *task.Task, edit edit) (mr.Journal, error) {
	if t.Revision != m.Revision || t.Status() != m.Status() || t.MR.MR != m.MR.MR || t.MR.Onto != m.MR.Onto {
		return mr.Journal{}, errChanged
	}
	if err := edit(ctx, set, t); err != nil {
		return mr.Journal{}, err
	}
	wait, stuck := m.state.waits(t)
	t.MR.Wait, t.MR.WaitWording, t.MR.Stuck = wait.String(), wait.Wording(), stuck
	set.Touch(t)
	journal, err := m.journal()
	// The pass's own change asks for no other pass.
	journal.Due, journal.Settled = new(t.MR.Due), &m.settled
	return journal, err
}

func unchanged(context.Context, *task.Set, *task.Task) error { return nil }

// show commits m's state, and what its task says it waits for.
func (p *pass) show(ctx context.Context, m *request) error { return p.change(ctx, m, unchanged) }

// remember commits m's state alone, whatever has become of the task.
func (p *pass) remember(ctx context.Context, m *request) error {
	defer p.watchdog.rest()()
	journal, err := m.journal()
	if err == nil {
		err = putJournals(ctx, p.pipeline.DB, journal)
	}
	if err == nil {
		m.version++
	}
	return err
}

func (m *request) journal() (mr.Journal, error) {
	entries, err := json.Marshal(m.state)
	return mr.Journal{Task: m.Key, Entries: entries, TurnAt: m.state.Revision.TurnAt, Refused: m.state.Revision.Refused, Version: m.version}, err
}

// putJournals checks their versions, which stops a pass that has lost its lock with its connection.
func putJournals(ctx context.Context, db store.Querier, journals ...mr.Journal) error {
	current, err := mr.PutJournals(ctx, db, journals)
	if err == nil && !current {
		return errChanged
	}
	return err
}

// tested reports a policy under which the merged tree must be one that machines have seen.
func tested(policy api.Policy) bool { return policy.CI || len(policy.Checks) > 0 }

func (m *request) reload(ctx context.Context, p *call.Pipeline) error {
	journal, err := mr.ReadJournal(ctx, p.DB, m.Key)
	if err != nil {
		return err
	}
	return m.read(journal)
}

func (m *request) read(journal mr.Journal) error {
	m.state, m.settled = state{Revision: revisionState{TurnAt: journal.TurnAt, Refused: journal.Refused}}, false
	return json.Unmarshal(journal.Entries, &m.state)
}
