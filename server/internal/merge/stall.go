package merge

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"uix.su/teamboard/internal/gitrepo"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

const (
	passesPerHost = 8
	// stallAfter is how long one step may wait for the repository before its tasks say so. The step goes on, since a first fetch may be long.
	stallAfter = 5 * time.Second
)

// awaitHost waits for a turn on the repository's host.
func (r *Queue) awaitHost(ctx context.Context, address string) (done func(), err error) {
	r.mu.Lock()
	host := gitrepo.ParseAddress(address).Host
	if r.hosts[host] == nil {
		r.hosts[host] = make(chan struct{}, passesPerHost)
	}
	turns := r.hosts[host]
	r.mu.Unlock()
	select {
	case turns <- struct{}{}:
		return func() { <-turns }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// watchdog notices a pass that waits long for its repository.
type watchdog struct {
	timer *time.Timer
	fired atomic.Bool
}

// watch calls stalled once, if the time between two resets is too long. stop waits for that call.
func watch(stalled func()) (w *watchdog, stop func()) {
	var once sync.Once
	w = &watchdog{}
	w.timer = time.AfterFunc(stallAfter, func() {
		w.fired.Store(true)
		once.Do(stalled)
	})
	return w, func() {
		w.timer.Stop()
		once.Do(func() {})
	}
}

func (w *watchdog) reset() { w.timer.Reset(stallAfter) }

// rest stops the watchdog while the pass waits for the database. It starts afresh afterwards.
func (w *watchdog) rest() (resume func()) {
	w.timer.Stop()
	return w.reset
}

// setStalled says on the repository's open merge requests, in every project that has it, that it does not answer, or takes that back.
func (p *pass) setStalled(ctx context.Context, stalled bool) error {
	return p.pipeline.System(ctx, func(tx *call.Tx) error {
		var keys []string
		for _, project := range p.projectsOn(tx.Roster, p.id) {
			open, err := mr.OpenIn(ctx, tx, project)
			if err != nil {
				return err
			}
			keys = append(keys, open...)
		}
		set := task.Open(tx)
		tasks, err := set.Load(ctx, keys)
		if err != nil {
			return err
		}
		for _, t := range tasks {
			if t.MR.Stalled != stalled {
				t.MR.Stalled = stalled
				set.Touch(t)
			}
		}
		return review.Save(ctx, set)
	})
}
