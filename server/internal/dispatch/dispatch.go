// Package dispatch hands out work and takes it back: takes, waiting for work, the ends of runs, expiry, and what a change to the team stops.
package dispatch

import (
	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

// Dispatcher holds one server's waiting callers.
type Dispatcher struct {
	pipeline *call.Pipeline
	waiters  waiters
	// due wakes the sweeper.
	due chan struct{}
}

// Register adds the operations and the background work to p.
func Register(p *call.Pipeline) *Dispatcher {
	d := &Dispatcher{pipeline: p, due: make(chan struct{}, 1)}
	call.HandleOrElse(p, api.TaskTake, take, d.keepTrying)
	call.Handle(p, api.TaskRelease, release)
	call.Handle(p, api.RunEnd, endOwn)
	call.Handle(p, api.RunStop, stop)
	p.Feed.Observe(d.waiters.observe)
	p.Every("pulse", pulseInterval, d.pulse)
	p.Go(d.sweep)
	p.Every("budgets", budgetInterval, d.enforceBudgets)
	return d
}
