package runner

import (
	"context"

	"uix.su/teamboard/runner/internal/loop"
)

// suspension stops an agent whose program was replaced by one that cannot be made to ask. The agent keeps
// its connection, since it may be the runner's only one, and nobody else could then tell the board why.
type suspension struct {
	// mended is closed when the program has passed again, or the trials were cancelled.
	mended chan struct{}
	cancel context.CancelFunc
}

func (w *worker) suspend(ctx context.Context, c *connection, duties *loop.Duties, why error) suspension {
	duties.Suspend(true)
	view := c.view.Load()
	view.log.Error("stopped", "error", why)
	w.fleet.suspended(w, why)
	ctx, cancel := context.WithCancel(ctx)
	s := suspension{mended: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(s.mended)
		// A reload may have taken the program away since the run began.
		for program := view.program(); program != nil && w.fleet.sleep(ctx, retryInterval); {
			if program.CheckAsking(ctx, c.store) == nil {
				return
			}
		}
	}()
	return s
}

// resume ends a suspension, if there is one.
func (w *worker) resume(s *suspension, duties *loop.Duties) {
	if s.mended == nil {
		return
	}
	s.cancel()
	<-s.mended
	*s = suspension{}
	w.fleet.suspended(w, nil)
	duties.Suspend(false)
}

// suspended notes why a connected worker takes nothing or, with nil, that it works again.
func (f *fleet) suspended(w *worker, why error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w.failure = why
	f.tellAll()
}
