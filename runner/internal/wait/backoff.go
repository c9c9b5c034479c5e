package wait

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	freeFailures = 2
	maxDoublings = 9
)

// Backoff slows down something that keeps failing. It is safe for concurrent use.
type Backoff struct {
	sleep          Sleeper
	failuresInARow atomic.Int32
}

// NewBackoff returns a Backoff that has seen no failure.
func NewBackoff(sleep Sleeper) *Backoff { return &Backoff{sleep: sleep} }

// Failed counts a failure.
func (b *Backoff) Failed() { b.failuresInARow.Add(1) }

// Succeeded forgets the failures.
func (b *Backoff) Succeeded() { b.failuresInARow.Store(0) }

// Wait sleeps for a second after the third failure in a row, and twice as long after each further one.
func (b *Backoff) Wait(ctx context.Context) {
	if excess := b.failuresInARow.Load() - freeFailures; excess > 0 {
		b.sleep(ctx, time.Second<<min(excess-1, maxDoublings))
	}
}
