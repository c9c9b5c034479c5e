package conversation

import (
	"time"

	"uix.su/teamboard/internal/words"
)

// tick is the step of the watchdog. It counts ticks, not time, so that a host that slept does not time out.
const tick = 100 * time.Millisecond

// watchdog gives up on an agent that works too long over the whole run, or is silent too long within a turn.
type watchdog struct {
	timeout, stallTimeout time.Duration

	spent, silent time.Duration
	lastActive    time.Time
}

// activity is what the agent is doing at one tick.
type activity struct {
	lastActive               time.Time
	awaitsTool, awaitsPerson bool
}

func (w *watchdog) beginTurn() { w.silent, w.lastActive = 0, time.Time{} }

func (w *watchdog) tick(now activity) error {
	if now.awaitsPerson {
		w.silent = 0
		return nil
	}
	w.spent, w.silent = w.spent+tick, w.silent+tick
	if !now.lastActive.Equal(w.lastActive) || now.awaitsTool {
		w.lastActive, w.silent = now.lastActive, 0
	}
	switch {
	case w.spent > w.timeout:
		return words.Error("runner.agent_timeout", "time", w.timeout)
	case w.silent > w.stallTimeout:
		return words.Error("runner.stalled", "time", w.stallTimeout)
	}
	return nil
}
