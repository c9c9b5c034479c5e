package task

import (
	"context"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
)

// Write stores what Spread has derived, opens and closes the Asks that follow
// from it, and emits one event for each task that shows a change.
func (s *Set) Write(ctx context.Context) error {
	tasks := s.derived
	s.derived = nil
	for _, t := range tasks {
		if !t.has.asks && s.Tx.Roster.Archived(t.Project) {
			t.question = nil // nobody could answer, and restoring the project asks it
		}
	}
	asking := concerns(tasks)
	// A Shared write may change only the tasks that it has made or locked, and no Ask, which others may share.
	if len(asking) > 0 || slices.ContainsFunc(tasks, func(t *Task) bool { return !t.isNew && !t.locked }) {
		if err := s.Tx.NeedExclusive(); err != nil {
			return err
		}
	}
	asks, err := ask.Sync(ctx, s.Tx, asking)
	if err != nil {
		return err
	}
	var changes changes
	for _, t := range tasks {
		t.waits = append(t.waits, asks.Waits[t.Key]...)
		t.queue = t.ReadyQueue()
		shows := t.isNew || t.showsChange()
		if shows && !t.isNew {
			t.Version, t.UpdatedAt = t.Version+1, s.Tx.Now()
		}
		if shows || !reflect.DeepEqual(t.State, t.stored) {
			changes.add(t)
		}
		t.announce = shows
	}
	if err := changes.store(ctx, s.Tx); err != nil {
		return err
	}
	for t, ids := range s.attachments {
		if err := putFiles(ctx, s.Tx, t, Attachment, ids); err != nil {
			return err
		}
	}
	clear(s.attachments)
	for _, t := range tasks {
		s.emit(t)
		t.has.asks = t.has.asks || t.question != nil
		t.stored, t.storedTexts, t.isNew, t.derived, t.announce, t.afterwards = t.State, t.Texts, false, false, false, nil
	}
	return asks.Announce(ctx, s.Tx)
}

func concerns(tasks []*Task) (all []ask.Concern) {
	for _, t := range tasks {
		if t.has.asks || t.question != nil {
			all = append(all, ask.Concern{Task: t.Key, Project: t.Project, Question: t.question, Closing: t.status.Closed() && !t.stored.status.Closed()})
		}
	}
	return all
}

// showsChange leaves out what the task inherits, unless that changes whether it is ready.
func (t *Task) showsChange() bool {
	return t.announce || t.Texts != t.storedTexts || t.Ready() != t.stored.Ready() ||
		!reflect.DeepEqual(t.Override, t.stored.Override) || // a waiver that is given again looks the same, but reaches further
		!slices.Equal(t.waits, t.stored.waits) || !reflect.DeepEqual(t.card(), t.stored.card())
}

func (s *Set) emit(t *Task) {
	if !t.announce && len(t.afterwards) == 0 {
		return
	}
	shown := s.Brief(t)
	for _, wanted := range t.afterwards {
		*wanted = shown
	}
	event := api.Event{Type: api.EventTaskUpdated, Project: t.Project, Task: t.Key, Data: api.EventData{Task: &shown}}
	if t.isNew {
		event.Type = api.EventTaskCreated
	} else if t.status != t.stored.status {
		event.Data.From = t.stored.status
	}
	_, event.Data.Changed = t.replaced()
	if t.announce {
		s.Tx.EmitAs(t.actor, event)
	}
}

// Afterwards returns a copy of the task that Write fills in, for an event that comes before the task's own.
func (s *Set) Afterwards(t *Task) *api.Task {
	s.Touch(t)
	t.afterwards = append(t.afterwards, &api.Task{})
	return t.afterwards[len(t.afterwards)-1]
}
