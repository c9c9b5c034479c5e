// Package wait holds the ways in which the runner's goroutines wait: for time to pass, and for each other.
package wait

import (
	"context"
	"time"
)

// Sleeper reports whether the time passed before ctx ended. Every back-off
// takes one, so that a test need not sit it out.
type Sleeper func(ctx context.Context, d time.Duration) bool

// Sleep is the Sleeper of the real clock.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Signal wakes one waiter, now or when it next waits, and never blocks its sender.
type Signal chan struct{}

// NewSignal returns a Signal that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise wakes the waiter.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
