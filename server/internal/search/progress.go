package search

import (
	"cmp"
	"context"
	"sync"
	"time"
)

const (
	// patience is how long searches wait for one pass of the index. An ordinary pass takes a few milliseconds.
	patience = time.Second
	// farBehind is the number of events, as of an import, that no search waits for.
	farBehind = 2000
)

// progress lets a search hasten the background's indexing and wait a little for it. A search
// indexes nothing itself, so neither a large batch nor a slow file store can hold it up.
type progress struct {
	wake chan struct{}

	mu sync.Mutex
	// reached is where the last pass ended, and asked says that a search has wanted another since it began.
	reached int64
	asked   bool
	// began is when the pass under way began, or the first of those that failed. It is zero between passes.
	began time.Time
	// ended is closed and replaced when a pass ends.
	ended chan struct{}
}

func newProgress() *progress {
	return &progress{wake: make(chan struct{}, 1), ended: make(chan struct{})}
}

// begin reports whether a log that ends at head needs a pass. After a restore its head may be lower than before.
func (p *progress) begin(head int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if head == p.reached && !p.asked {
		return false
	}
	p.asked = false
	if p.began.IsZero() {
		p.began = time.Now()
	}
	return true
}

func (p *progress) end(reached int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.ended)
	p.reached, p.began, p.ended = reached, time.Time{}, make(chan struct{})
}

// await asks for an index that stands at indexed to reach head, and waits for that while it is likely to be soon.
func (p *progress) await(ctx context.Context, indexed, head int64) {
	if indexed >= head {
		return
	}
	p.mu.Lock()
	p.reached, p.asked = min(p.reached, indexed), true
	// Counting from the pass's start spares the wait to every search that meets a long one later.
	since := cmp.Or(p.began, time.Now())
	p.mu.Unlock()
	select {
	case p.wake <- struct{}{}:
	default:
	}
	if head-indexed > farBehind {
		return
	}
	ctx, cancel := context.WithDeadline(ctx, since.Add(patience))
	defer cancel()
	for ctx.Err() == nil {
		p.mu.Lock()
		reached, ended := p.reached, p.ended
		p.mu.Unlock()
		if reached >= head {
			return
		}
		select {
		case <-ended:
		case <-ctx.Done():
		}
	}
}
