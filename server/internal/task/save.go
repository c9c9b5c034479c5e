package task

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Save derives why t waits, stores it if anything changed, and updates the
// tasks that wait for it. The transaction must be Exclusive.
func (r *Rules) Save(ctx context.Context, tx *call.Tx, t *Task) error {
	if t.saving {
		return nil // the outer Save has yet to read its surroundings
	}
	t.saving = true
	err := r.derive(ctx, tx, t)
	t.saving = false
	if err != nil {
		return err
	}
	before := t.stored
	if err := write(ctx, tx, t); err != nil {
		return err
	}
	return r.passOn(ctx, tx, t, &Task{Task: before})
}

// SaveAll saves the tasks with these keys.
func (r *Rules) SaveAll(ctx context.Context, tx *call.Tx, keys []string) error {
	tasks, err := LoadAll(ctx, tx, keys)
	for _, t := range tasks {
		if err == nil {
			err = r.Save(ctx, tx, t)
		}
	}
	return err
}

func (r *Rules) derive(ctx context.Context, tx *call.Tx, t *Task) (err error) {
	t.WaitingFor, t.Wants, t.Queue, t.WakeAt = []api.Wait{}, []string{}, nil, nil
	var question *ask.Question
	if t.Status == api.StatusInReview {
		if question, err = r.Judge(ctx, tx, t); err != nil {
			return err
		}
	}
	if t.takeable() || t.Status == api.StatusBacklog {
		children, err := taskdb.New(tx).TaskListChildren(ctx, t.Key)
		if err != nil {
			return err
		}
		if question, err = addWaits(ctx, tx, t, children); err != nil {
			return err
		}
		if err := r.skipUnlessWanted(ctx, tx, t); err != nil {
			return err
		}
	}
	if t.Status.Closed() {
		t.WaitingFor, t.WakeAt, t.Stuck = []api.Wait{}, nil, ""
		return nil
	}
	if err := askIfStuck(ctx, tx, t, question); err != nil {
		return err
	}
	if err := addAskWaits(ctx, tx, t); err != nil {
		return err
	}
	enqueue(tx, t)
	return nil
}

func write(ctx context.Context, tx *call.Tx, t *Task) error {
	if !t.touched && reflect.DeepEqual(t.Task, t.stored) {
		return nil
	}
	before := t.stored
	// Wants are not shown, but their event is what wakes a waiting reviewer.
	visible := t.touched || !reflect.DeepEqual(card(&t.Task), card(&before)) || !slices.Equal(t.Wants, before.Wants) ||
		t.Description != before.Description || t.Acceptance != before.Acceptance || t.Result != before.Result
	if visible {
		t.Version, t.UpdatedAt = t.Version+1, tx.Now()
	}
	row, err := json.Marshal(t.Task)
	if err != nil {
		return err
	}
	if err := taskdb.New(tx).TaskUpdate(ctx, t.Key, row); err != nil {
		return err
	}
	t.stored, t.touched = t.Task, false
	if visible {
		emit(tx, api.EventTaskUpdated, t, before.Status)
	}
	return nil
}

func emit(tx *call.Tx, event api.EventType, t *Task, from api.Status) {
	data := api.EventData{Task: new(Brief(tx, t))}
	if from != t.Status {
		data.From = from
	}
	tx.Emit(api.Event{Type: event, Project: t.Project, Task: t.Key, Data: data})
}

// passOn updates the neighbours whose waits depend on what changed.
func (r *Rules) passOn(ctx context.Context, tx *call.Tx, t, before *Task) error {
	closedOrReopened := t.Status != before.Status && (t.Status.Closed() || before.Status.Closed())
	return tx.As(call.Tracker, func() error {
		if t.holdsPlan() != before.holdsPlan() || !slices.Equal(t.DependsOn, before.DependsOn) || !reflect.DeepEqual(t.Policy, before.Policy) {
			if err := r.saveDescendants(ctx, tx, t); err != nil {
				return err
			}
		}
		if closedOrReopened {
			if err := r.saveDependents(ctx, tx, t); err != nil {
				return err
			}
		}
		if before.Parent != "" && before.Parent != t.Parent {
			if err := r.SaveAll(ctx, tx, []string{before.Parent}); err != nil {
				return err
			}
		}
		if t.Parent == "" || (!closedOrReopened && t.Draft == before.Draft && t.Parent == before.Parent) {
			return nil
		}
		return r.saveParent(ctx, tx, t, closedOrReopened && t.Status.Closed())
	})
}

func (r *Rules) saveDescendants(ctx context.Context, tx *call.Tx, t *Task) error {
	keys, err := taskdb.New(tx).TaskListDescendants(ctx, t.Key)
	if err != nil {
		return err
	}
	return r.SaveAll(ctx, tx, keys)
}

func (r *Rules) saveDependents(ctx context.Context, tx *call.Tx, t *Task) error {
	keys, err := taskdb.New(tx).TaskListDependents(ctx, t.Key)
	if err != nil {
		return err
	}
	dependents, err := LoadAll(ctx, tx, keys)
	if err != nil {
		return err
	}
	for _, dependent := range dependents {
		if err := r.Save(ctx, tx, dependent); err != nil {
			return err
		}
		if err := r.saveDescendants(ctx, tx, dependent); err != nil {
			return err
		}
	}
	return nil
}
