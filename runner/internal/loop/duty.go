package loop

import (
	"slices"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/wait"
)

// Duty is what a member takes and how it performs that. A run keeps the one that it began under.
// The zero Duty takes nothing, and ends the loop once its live runs have ended.
type Duty struct {
	Wants Wants
	Slots int
	// Starts slows the takes down while the agent fails to start, which would race through the attempts of every task.
	Starts *wait.Backoff
	Keeper *run.Keeper
	Kinds  Kinds
	// Suspended takes nothing, and yet keeps the loop going.
	Suspended bool
}

func (d *Duty) taskSlots() int {
	if d.Suspended {
		return 0
	}
	return d.Slots
}

// replySlots gives messages a slot of their own, so that a busy agent still answers.
func (d *Duty) replySlots() int {
	if d.Suspended || d.Kinds.Reply == nil {
		return 0
	}
	return 1
}

// covers reports whether a run, which was asked for under an earlier duty, could have come under this one.
func (d *Duty) covers(taken run.Taken) bool {
	task := taken.Task
	switch kind := taken.Run.Kind; {
	case kind == api.RunReply || taken.IsCommand():
		return true
	case kind == api.RunWork && (d.Kinds.Work[task.Profile] == nil || (d.Wants.RoutedOnly && task.Assignee == "" && len(task.Capabilities) == 0)):
		return false
	default:
		return slices.Contains(d.Wants.Kinds, kind)
	}
}

// Duties holds a loop's current Duty, and counts its live runs. It is safe for concurrent use.
type Duties struct {
	mu      sync.Mutex
	current *Duty
	live    int
	// changed is closed, and replaced, when either of those changes.
	changed chan struct{}
}

// NewDuties starts with the first Duty.
func NewDuties(first Duty) *Duties { return &Duties{current: &first, changed: make(chan struct{})} }

// Set replaces the Duty for the runs to come.
func (d *Duties) Set(next Duty) { d.change(func() { d.current = &next }) }

// Suspend stops or resumes the takes under the current Duty.
func (d *Duties) Suspend(on bool) {
	d.change(func() {
		next := *d.current
		next.Suspended, d.current = on, &next
	})
}

func (d *Duties) count(runs int) { d.change(func() { d.live += runs }) }

func (d *Duties) change(edit func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	edit()
	close(d.changed)
	d.changed = make(chan struct{})
}

// get returns the Duty, whether the loop is done, and a channel that closes when they are worth asking for again.
func (d *Duties) get() (_ *Duty, done bool, changed <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current, d.current.Slots == 0 && d.live == 0, d.changed
}
