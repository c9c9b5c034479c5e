package ask

import (
	"context"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask/askdb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

// Concern is what one task needs of people after a change.
type Concern struct {
	Task, Project string
	// Question is nil unless only a person can end the task's wait.
	Question *Question
	// Closing expires the task's Asks. Those that are opened later, by a conversation in its thread, stay.
	Closing bool
}

// Synced is the outcome of Sync.
type Synced struct {
	// Waits holds, for each task, the open Asks that hold it up.
	Waits map[string][]api.Wait

	// events holds the type of event that each changed Ask gets.
	events map[string]api.EventType
}

// Sync keeps one Ask open for each cause, listing the tasks that have it, for
// as long as any does. So a cause that outlasts an answer is asked about afresh.
// It takes a few queries for any number of tasks.
func Sync(ctx context.Context, tx *call.Tx, concerns []Concern) (*Synced, error) {
	s := &Synced{Waits: map[string][]api.Wait{}, events: map[string]api.EventType{}}
	if len(concerns) == 0 {
		return s, nil
	}
	unlisted, left, err := s.keepOrLeave(ctx, tx, concerns)
	if err != nil {
		return nil, err
	}
	if err := s.join(ctx, tx, unlisted); err != nil || len(left) == 0 {
		return s, err
	}
	expired, err := askdb.New(tx).AskExpireUnneeded(ctx, left)
	if err != nil {
		return nil, err
	}
	for _, id := range expired {
		s.events[id] = api.EventAskExpired
	}
	return s, askdb.New(tx.Later()).AskTaskPrune(ctx, left)
}

// keepOrLeave goes through the Asks that the tasks have. It returns the concerns that no Ask lists yet, and the open Asks that tasks have left.
func (s *Synced) keepOrLeave(ctx context.Context, tx *call.Tx, concerns []Concern) (unlisted []Concern, left []string, err error) {
	byTask := make(map[string]Concern, len(concerns))
	for _, c := range concerns {
		byTask[c.Task] = c
	}
	links, err := askdb.New(tx).AskListOnTasks(ctx, slices.Collect(maps.Keys(byTask)))
	if err != nil {
		return nil, nil, err
	}
	listed := map[string]bool{}
	var freed pairs
	var moot []string
	for _, link := range links {
		c, open := byTask[link.Task], link.State == api.AskOpen
		switch {
		case link.Cause == "" && c.Closing:
			moot, s.events[link.ID] = append(moot, link.ID), api.EventAskExpired
		case link.Cause != "" && (link.Cause != c.Question.Cause() || !open || link.Outdated):
			if freed.add(link.ID, c.Task); open && s.events[link.ID] == "" {
				left, s.events[link.ID] = append(left, link.ID), api.EventAskUpdated
			}
		default:
			listed[c.Task] = listed[c.Task] || link.Cause != ""
			s.wait(c.Task, link.ID, link.Text, link.Addressee, link.Blocks)
		}
	}
	unlisted = slices.DeleteFunc(slices.Clone(concerns), func(c Concern) bool { return c.Question == nil || listed[c.Task] })
	if len(moot) > 0 {
		err = askdb.New(tx.Later()).AskExpire(ctx, moot)
	}
	if err == nil && len(freed.asks) > 0 {
		err = askdb.New(tx.Later()).AskTaskFree(ctx, freed.asks, freed.tasks)
	}
	return unlisted, left, err
}

// join lists each task in the open Ask about its cause, and opens those that are missing.
func (s *Synced) join(ctx context.Context, tx *call.Tx, concerns []Concern) error {
	if len(concerns) == 0 {
		return nil
	}
	type cause struct{ project, name string }
	projects, names := map[string]bool{}, map[string]bool{}
	for _, c := range concerns {
		projects[c.Project], names[c.Question.Cause()] = true, true
	}
	found, err := askdb.New(tx).AskListOpenCauses(ctx, slices.Collect(maps.Keys(projects)), slices.Collect(maps.Keys(names)))
	if err != nil {
		return err
	}
	open := map[cause]askdb.AskListOpenCausesRow{}
	for _, a := range found {
		open[cause{a.Project, a.Cause}] = a
	}
	var opened []row
	var joined pairs
	for _, c := range concerns {
		key := cause{c.Project, c.Question.Cause()}
		a, known := open[key]
		if !known {
			r := c.Question.row(tx, c.Project)
			a = askdb.AskListOpenCausesRow{ID: r.ID, Blocks: r.Blocks, Text: r.Text}
			opened, open[key], s.events[a.ID] = append(opened, r), a, api.EventAskCreated
		} else if s.events[a.ID] == "" {
			s.events[a.ID] = api.EventAskUpdated
		}
		joined.add(a.ID, c.Task)
		s.wait(c.Task, a.ID, a.Text, "", a.Blocks)
	}
	if len(opened) > 0 {
		if err := insert(ctx, tx, opened...); err != nil {
			return err
		}
	}
	return askdb.New(tx.Later()).AskTaskAdd(ctx, joined.asks, joined.tasks)
}

func (s *Synced) wait(task, id, text, to string, blocks bool) {
	if blocks {
		says := words.New("wait.person")
		if to != "" {
			says = words.New("wait.agent", "member", to)
		}
		// The text quotes the question, for a model. A person reads that in the Ask itself, in their language.
		wait := says.Wait(api.Wait{Code: api.WaitAsk, Subject: id, To: to})
		wait.Text = strings.TrimSuffix(wait.Text, ".") + ": " + call.Clip(text, 200)
		s.Waits[task] = append(s.Waits[task], wait)
	}
}

// Announce emits one event for each Ask that changed. It comes after the tasks' own events, since some of them may be new.
func (s *Synced) Announce(ctx context.Context, tx *call.Tx) error {
	asks, err := Load(ctx, tx, slices.Collect(maps.Keys(s.events)))
	for _, a := range asks {
		emit(tx, call.Tracker, s.events[a.ID], a)
	}
	return err
}

type pairs struct{ asks, tasks []string }

func (p *pairs) add(ask, task string) { p.asks, p.tasks = append(p.asks, ask), append(p.tasks, task) }

// OutdatedTasks returns, in the order of keys, a batch of the tasks whose Asks the next Sync replaces.
func OutdatedTasks(ctx context.Context, db store.Querier, after string) ([]string, error) {
	return askdb.New(db).AskTaskListOutdated(ctx, after)
}
