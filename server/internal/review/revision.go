package review

import (
	"context"
	"encoding/json"
	"errors"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// The stages that a revision goes through, in order.
const (
	stageChecks      = "checks"
	stageAgentReview = "agent_review"
	stageHumanReview = "human_review"
	stageAccepted    = "accepted"
)

// revise gives tasks new revisions, which voids the verdicts so far.
func revise(ctx context.Context, tx *call.Tx, tasks ...*task.Task) error {
	var rows revisionRows
	for _, t := range tasks {
		t.Revision, t.MR.QueuedAt, t.MR.Wait, t.MR.WaitWording, t.MR.Stuck = call.NewID("rev"), nil, "", api.Wording{}, ""
		rows.add(t, stageChecks)
	}
	return rows.store(ctx, tx)
}

type revisionRows reviewdb.RevisionPutParams

func (r *revisionRows) add(t *task.Task, stage string) {
	r.Ids, r.Tasks, r.Stages = append(r.Ids, t.Revision), append(r.Tasks, t.Key), append(r.Stages, stage)
	r.Heads, r.Ontos = append(r.Heads, t.MR.Head), append(r.Ontos, t.MR.Onto)
}

func (r *revisionRows) store(ctx context.Context, tx *call.Tx) error {
	if len(r.Ids) == 0 {
		return nil
	}
	return reviewdb.New(tx.Later()).RevisionPut(ctx, reviewdb.RevisionPutParams(*r))
}

// standing is how far a revision has come.
type standing struct {
	reviewdb.RevisionListStandingRow
	// passed has the head of each check whose latest result is a pass.
	passed    map[string]string
	fruitless map[string]int
}

// standings reads the tasks' present revisions, by task.
func standings(ctx context.Context, tx *call.Tx, tasks ...*task.Task) (map[string]*standing, error) {
	rows, err := reviewdb.New(tx).RevisionListStanding(ctx, revisionsOf(tasks))
	found := make(map[string]*standing, len(rows))
	for _, row := range rows {
		s := &standing{RevisionListStandingRow: row}
		found[row.Task], err = s, errors.Join(err, decode(row.Passed, &s.passed), decode(row.Fruitless, &s.fruitless))
	}
	return found, err
}

func decode(raw []byte, into any) error {
	if raw == nil {
		return nil
	}
	return json.Unmarshal(raw, into)
}

func revisionsOf(tasks []*task.Task) []string {
	ids := make([]string, len(tasks))
	for i, t := range tasks {
		ids[i] = t.Revision
	}
	return ids
}

// Accepted says, by key, which of the tasks wait for nothing but their merge. A
// merge request keeps its place in the queue, in contrast, while checks repeat after an update.
func Accepted(ctx context.Context, tx *call.Tx, tasks ...*task.Task) (map[string]bool, error) {
	keys, err := reviewdb.New(tx).RevisionListAccepted(ctx, revisionsOf(tasks))
	accepted := make(map[string]bool, len(keys))
	for _, key := range keys {
		accepted[key] = true
	}
	for _, t := range tasks {
		accepted[t.Key] = accepted[t.Key] && t.Status() == api.StatusInReview && t.MR.Open()
	}
	return accepted, err
}

// Beginning is the head that a revision began with, and the commit against which that was shown. Either may be empty.
type Beginning struct{ Head, Onto string }

// BeginningOf returns the beginning of one of a task's revisions, for the input since.
func BeginningOf(ctx context.Context, tx *call.Tx, key, revision string) (Beginning, error) {
	row, err := reviewdb.New(tx).RevisionBeginning(ctx, key, revision)
	if store.Missing(err) {
		err = words.Invalid("since", "review.no_revision", "task", key)
	}
	return Beginning(row), err
}
