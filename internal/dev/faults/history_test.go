package faults

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

// step is one thing that happened to a task: "take", "write", "release", "submit" or "expire".
type step struct {
	kind, task, run string
	// lost says that the tracker answered lease_lost.
	lost bool
}

// history is what the clients did, and what they were told.
type history struct {
	start time.Time

	mu       sync.Mutex
	steps    []porcupine.Operation
	accepted map[string]bool // by each write's unique text: whether it was acknowledged
	seenAt   map[int64]int64 // when any reader first had each seq
	readers  [][]api.Event
}

func newHistory(readers int) *history {
	return &history{start: time.Now(), accepted: map[string]bool{}, seenAt: map[int64]int64{}, readers: make([][]api.Event, readers)}
}

func (h *history) now() int64 { return int64(time.Since(h.start)) }

func (h *history) did(s step, since int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.steps = append(h.steps, porcupine.Operation{Input: s, Call: since, Return: h.now()})
}

func (h *history) wrote(text string, accepted bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.accepted[text] = accepted
}

func (h *history) read(reader int, event api.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.readers[reader] = append(h.readers[reader], event)
	if h.seenAt[event.Seq] == 0 {
		h.seenAt[event.Seq] = h.now()
	}
}

// check compares the history with the log as it is finally stored.
func (h *history) check(log []api.Event) error {
	return errors.Join(h.checkHolders(log), h.checkWrites(log), h.checkReaders(log))
}

// holding is a task's state: free, done, or the id of the run that holds it.
const free, done = "", "done"

var oneHolder = porcupine.Model{
	Init: func() any { return free },
	Partition: func(all []porcupine.Operation) [][]porcupine.Operation {
		byTask := map[string][]porcupine.Operation{}
		for _, op := range all {
			task := op.Input.(step).task
			byTask[task] = append(byTask[task], op)
		}
		return slices.Collect(maps.Values(byTask))
	},
	Step: func(state, input, _ any) (bool, any) {
		switch s := input.(step); {
		case s.lost:
			return state != s.run, state
		case s.kind == "take":
			return state == free, s.run
		case s.kind == "write":
			return state == s.run, state
		case s.kind == "submit":
			return state == s.run, done
		default:
			return state == s.run, free
		}
	},
}

func (h *history) checkHolders(log []api.Event) error {
	steps, known := slices.Clone(h.steps), map[string]bool{}
	for _, op := range steps {
		known[op.Input.(step).run] = true
	}
	// No client sees an expiry, nor a take whose answer was lost for longer than its lease.
	for _, e := range log {
		switch run := e.Data.Run; {
		case e.Type == api.EventRunStarted && !known[run.ID]:
			steps = append(steps, porcupine.Operation{Input: step{kind: "take", task: e.Task, run: run.ID}, Return: h.seenAt[e.Seq]})
		case e.Type == api.EventRunEnded && run.EndReason == api.EndExpired:
			steps = append(steps, porcupine.Operation{Input: step{kind: "expire", task: e.Task, run: run.ID}, Return: h.seenAt[e.Seq]})
		}
	}
	for _, ofTask := range oneHolder.Partition(steps) {
		if !porcupine.CheckOperations(oneHolder, ofTask) {
			return fmt.Errorf("a task did not have one holder at a time: %+v", ofTask)
		}
	}
	return nil
}

func (h *history) checkWrites(log []api.Event) error {
	stored, finished := map[string]int{}, map[string]bool{}
	for _, e := range log {
		switch e.Type {
		case api.EventMessage:
			stored[e.Data.Text]++
		case api.EventTaskCreated:
			stored[e.Data.Task.Title]++
			finished[e.Task] = false
		case api.EventTaskUpdated:
			finished[e.Task] = e.Data.Task.Status == api.StatusDone
		}
	}
	for text, accepted := range h.accepted {
		if want := map[bool]int{true: 1}[accepted]; stored[text] != want {
			return fmt.Errorf("%q is stored %d times, not %d", text, stored[text], want)
		}
	}
	for key, ok := range finished {
		if !ok {
			return fmt.Errorf("%s did not finish", key)
		}
	}
	return nil
}

func (h *history) checkReaders(log []api.Event) error {
	for reader, events := range h.readers {
		for i, want := range log {
			if want.Seq != log[0].Seq+int64(i) || i >= len(events) || events[i].Seq != want.Seq || !events[i].At.Equal(want.At) ||
				(events[i].Type != want.Type && want.Type != api.EventErased) {
				return fmt.Errorf("reader %d did not see event %d in its place", reader, i+1)
			}
		}
	}
	return nil
}

func TestTheCheckerTellsBrokenHistoriesFromASoundOne(t *testing.T) {
	log := []api.Event{
		{Seq: 1, Type: api.EventMessage, Data: api.EventData{Text: "hello"}},
		{Seq: 2, Type: api.EventRunEnded, Task: "T", Data: api.EventData{Run: &api.Run{ID: "a", EndReason: api.EndExpired}}},
	}
	for fault, spoil := range map[string]func(*history){
		"":              func(*history) {},
		"one holder":    func(h *history) { h.did(step{kind: "write", task: "T", run: "a"}, h.now()) },
		"stored 0":      func(h *history) { h.wrote("lost", true) },
		"stored 1":      func(h *history) { h.wrote("hello", false) },
		"event 2 in it": func(h *history) { h.readers[0] = h.readers[0][:1] },
	} {
		h := newHistory(1)
		h.wrote("hello", true)
		h.did(step{kind: "take", task: "T", run: "a"}, h.now())
		h.read(0, log[0])
		h.read(0, log[1])
		h.did(step{kind: "take", task: "T", run: "b"}, h.now())
		h.did(step{kind: "write", task: "T", run: "a", lost: true}, h.now())
		h.start = h.start.Add(-time.Second) // what follows is strictly later
		if spoil(h); fault == "" {
			require.NoError(t, h.check(log))
		} else {
			require.ErrorContains(t, h.check(log), fault)
		}
	}
}
