package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/loop"
	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/wait"
)

// retryInterval is how soon a stopped agent finds that it was enabled again, or that its token's file was replaced.
const retryInterval = 30 * time.Second

var errTokenRefused = errors.New("the tracker refuses its token: it is wrong or revoked, or the member is disabled")

// worker is one table of [agents], through its connections and the reloads.
type worker struct {
	fleet *fleet
	name  string
	// news says that its view or the fleet's problems may have changed.
	news wait.Signal

	// The fleet's lock guards the rest.
	view *agentView
	// connection is nil unless it is connected.
	connection *connection
	failure    error
	// givenUp says that it has failed, and that nothing has changed since.
	givenUp   bool
	interrupt context.CancelFunc
}

// keepWorking returns when ctx ends, or when the agent has left the configuration and its runs have ended.
func (w *worker) keepWorking(ctx context.Context) {
	for ctx.Err() == nil {
		view, attempt := w.fleet.begin(ctx, w)
		if view == nil {
			return
		}
		if err := w.serve(ctx, attempt, view); err != nil {
			w.fleet.failed(attempt, w, view, explained(err))
			w.fleet.sleep(attempt, retryInterval)
		}
	}
}

func explained(err error) error {
	if api.CodeOf(err) == api.CodeUnauthenticated {
		return fmt.Errorf("%w (%w)", errTokenRefused, err)
	}
	return err
}

// serve works through one connection. attempt bounds only its making, so that a reload ends no run.
func (w *worker) serve(ctx, attempt context.Context, view *agentView) error {
	c, err := connect(attempt, *view, w.fleet.problems())
	if err != nil {
		return err
	}
	defer c.close()
	w.fleet.connected(w, c)
	defer w.fleet.connected(w, nil)

	l := assemble(*view, c, w.fleet.sleep)
	var follower sync.WaitGroup
	defer follower.Wait()
	following, stop := context.WithCancel(ctx)
	defer stop()
	follower.Go(func() { w.follow(following, c, l, view) })
	return l.Serve(ctx)
}

// follow gives the loop each new view, and tells the tracker of the fleet's problems.
func (w *worker) follow(ctx context.Context, c *connection, l loop.Loop, view *agentView) {
	log, reported := view.log, c.self.Get().RunnerProblems
	var stop suspension
	defer w.resume(&stop, l.Duties)
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.news:
		case why := <-c.unfit:
			if stop.mended == nil {
				stop = w.suspend(ctx, c, l.Duties, why)
			}
		case <-stop.mended:
			w.resume(&stop, l.Duties)
		}
		if next := w.fleet.viewOf(w); next != view {
			w.resume(&stop, l.Duties) // the new settings may mend it, and the next run finds out
			if view = next; !w.apply(ctx, c, l, view) {
				log.Info("it takes no more work until its live runs have ended, and then disconnects")
				l.Duties.Set(loop.Duty{})
			}
		}
		if problems := w.fleet.problems(); !slices.Equal(problems, reported) {
			if err := member.Report(ctx, c.socket, c.self.Get().Name, problems); err == nil {
				reported = problems
			} else if ctx.Err() == nil && c.socket.Err() == nil {
				log.Warn("cannot tell the tracker of this runner's problems", "error", err)
			}
		}
	}
}

// apply reports whether the connection can serve under a new view, and then has it do so.
func (w *worker) apply(ctx context.Context, c *connection, l loop.Loop, view *agentView) bool {
	if view == nil {
		return false
	}
	if anchors, err := view.anchors(); err != nil || anchors != c.anchors {
		return false
	}
	c.view.Store(view)
	// The duty comes first, since the tracker may hand over a task as soon as it hears of the offer.
	l.Duties.Set(duty(*view, c, l.Janitor, w.fleet.sleep))
	me, err := member.Announce(ctx, c.socket, c.self.Get(), view.offer())
	if err == nil {
		c.self.Observe(me)
	}
	return err == nil
}
