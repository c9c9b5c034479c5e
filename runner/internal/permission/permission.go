// Package permission answers an agent's permission requests: by the access policy, or else by asking a person.
package permission

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/access"
	"uix.su/teamboard/runner/internal/run"
)

// askPoll covers for an answer whose event was missed.
const askPoll = 5 * time.Second

// Gate answers the requests of one run. It is safe for concurrent use.
type Gate struct {
	tracker api.Caller
	run     *run.Run
	policy  access.Policy
	timeout time.Duration

	// asking is held while a request is before a person. waiting also counts those that queue behind it.
	asking  sync.Mutex
	waiting atomic.Int32
}

// NewGate returns a Gate that gives a person timeout to answer.
func NewGate(tracker api.Caller, r *run.Run, policy access.Policy, timeout time.Duration) *Gate {
	return &Gate{tracker: tracker, run: r, policy: policy, timeout: max(timeout, time.Second)}
}

// Permit denies a request unless a rule or a person allows it.
func (g *Gate) Permit(ctx context.Context, request access.Request) bool {
	if g.run.Lease.Over() {
		return false
	}
	decision := g.policy.Decide(request)
	if decision == access.Ask && g.askPerson(ctx, request) {
		return true
	}
	if decision != access.Allow {
		g.run.Transcript.Note("Denied: " + cmp.Or(request.Command, request.Title))
	}
	return decision == access.Allow
}

// Waiting reports whether a request waits for a person, during which the run's clocks stand still.
func (g *Gate) Waiting() bool { return g.waiting.Load() > 0 }

// askPerson puts one request at a time before a person.
func (g *Gate) askPerson(ctx context.Context, request access.Request) bool {
	g.waiting.Add(1)
	defer g.waiting.Add(-1)
	g.asking.Lock()
	defer g.asking.Unlock()

	text := g.run.Mask.Text(request.Text())
	if len(text) > api.MaxTextBytes {
		return false // nobody can allow what cannot be shown
	}
	// The tracker expires the Ask. This deadline is for when it cannot be reached.
	ctx, cancel := context.WithTimeout(ctx, g.timeout+2*askPoll)
	defer cancel()
	ask, err := api.AskCreate.Call(ctx, g.tracker, api.AskCreateInput{
		RunWrite: g.run.Fence(), Kind: api.AskPermission, Text: text, TimeoutSeconds: int(g.timeout.Seconds())})
	for err == nil && ask.State == api.AskOpen {
		select {
		case <-g.run.AskClosed:
		case <-time.After(askPoll):
		case <-g.run.Lease.Done():
			return false
		case <-ctx.Done():
			return false
		}
		ask, err = api.AskGet.Call(ctx, g.tracker, api.AskInput{Ask: ask.ID})
	}
	return err == nil && ask.State == api.AskAnswered && ask.Answer == api.Allow && !g.run.Lease.Over()
}
