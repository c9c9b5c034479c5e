package dispatch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task"
)

// Want is what a waiting caller would take.
type Want struct {
	Member       api.Member
	Kinds        []api.RunKind
	Project      string
	RoutedOnly   bool
	CommandsOnly bool
}

// Await calls try until it gives something other than ErrNothing, or the time
// is up, which is no error. Between tries it holds no connection, and wakes
// only for events that may concern it. try returns the key of the task it took.
func (d *Dispatcher) Await(ctx context.Context, c *call.Call, want Want, seconds int, try func() (string, error)) error {
	deadline := c.Started.Add(time.Duration(seconds) * time.Second)
	w, took := &waiter{Want: want, wake: make(chan struct{}, 1)}, ""
	if seconds > 0 {
		d.waiters.add(w) // before the first try, so that no event falls between
		defer func() { d.waiters.leave(w, took) }()
	}
	for {
		offered := d.waiters.offered(w)
		key, err := d.tryAfresh(ctx, try)
		if !errors.Is(err, ErrNothing) {
			took = key
			return err
		}
		d.waiters.settle(w, offered, c.Roster)
		if !time.Now().Before(deadline) {
			return nil
		}
		wait := time.Until(deadline)
		if until := c.Roster.Members[want.Member.Name].RestingUntil; until != nil && until.After(d.pipeline.Now()) {
			wait = min(wait, until.Sub(d.pipeline.Now()))
		}
		if slices.Contains(want.Kinds, api.RunReply) {
			wait = min(wait, max(c.Pipeline.Settings.RetryBackoff, time.Second)) // a failed reply's back-off ends with no event
		}
		select {
		case <-w.wake:
		case <-time.After(wait):
			if !time.Now().Before(deadline) {
				return nil
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tryAfresh does the background work that a try finds undone, and tries again.
func (d *Dispatcher) tryAfresh(ctx context.Context, try func() (string, error)) (key string, err error) {
	for err == nil {
		switch key, err = try(); {
		case errors.Is(err, errOverdue):
			err = d.pipeline.System(ctx, func(tx *call.Tx) error { return endOverdue(ctx, tx) })
		case budget.Refused(err):
			err = d.recordOverdrafts(ctx)
		default:
			return key, err
		}
	}
	return "", err
}

// waiters hands each ready task to one waiting caller, so that a thousand idle
// agents do not all query for it. One that leaves without it passes it on.
type waiters struct {
	mu   sync.Mutex
	list []*waiter // the longest waiting first
	day  string
}

type waiter struct {
	Want
	wake   chan struct{}
	offers []offer
}

// offer is a ready task, with the members that it has been through.
type offer struct {
	key    string
	route  task.Route
	passed []string
}

func (ws *waiters) add(w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.list = append(ws.list, w)
}

func (ws *waiters) offered(w *waiter) int {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return len(w.offers)
}

// settle follows a try that found nothing. The offers made before it are gone,
// unless the member may just be paused or out of budget; then others get them.
func (ws *waiters) settle(w *waiter, count int, team *roster.Roster) {
	if count == 0 {
		return
	}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	tried := w.offers[:count]
	w.offers = w.offers[count:]
	member := team.Members[w.Member.Name]
	for _, o := range tried {
		// The first miss is passed on regardless: a budget can run out before the roster says so.
		if member.Paused || member.BudgetHit != nil || member.RestingUntil != nil || len(o.passed) == 0 {
			o.passed = append(slices.Clip(o.passed), member.Name)
			ws.offer(o)
		}
	}
}

func (ws *waiters) leave(w *waiter, took string) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.list = slices.DeleteFunc(ws.list, func(other *waiter) bool { return other == w })
	for _, o := range w.offers {
		if o.key != took {
			ws.offer(o)
		}
	}
}

// offer wakes the first waiter that could take the task and has no other offer in
// hand. If all have one, they all look again, and the offer need not be kept.
func (ws *waiters) offer(o offer) {
	var busy []*waiter
	for _, w := range ws.list {
		switch {
		case !w.takes(o.route) || slices.Contains(o.passed, w.Member.Name):
		case len(w.offers) > 0:
			busy = append(busy, w)
		default:
			w.offers = append(w.offers, o)
			w.signal()
			return
		}
	}
	for _, w := range busy {
		w.signal()
	}
}

func (w *waiter) takes(route task.Route) bool {
	return slices.Contains(w.Kinds, api.RunWork) && (w.Project == "" || w.Project == route.Project) &&
		(!w.RoutedOnly || route.Routed()) && (!w.CommandsOnly || route.Command != "") && route.Admits(w.Member)
}

func (ws *waiters) observe(event *api.Event) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if t := event.Data.Task; t != nil && (event.Type == api.EventTaskCreated || event.Type == api.EventTaskUpdated) {
		if route, ready := task.ReadyRoute(t); ready {
			ws.offer(offer{key: t.Key, route: route})
		}
		if t.Status != api.StatusInReview {
			return
		}
	}
	for _, w := range ws.list {
		if w.concerns(event) {
			w.signal()
		}
	}
}

// observeDay wakes everybody when a day begins, since budgets reopen then with no event.
func (ws *waiters) observeDay(day string) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if day == ws.day {
		return
	}
	ws.day = day
	for _, w := range ws.list {
		w.signal()
	}
}

// concerns covers everything but a ready task, which is offered instead.
func (w *waiter) concerns(event *api.Event) bool {
	data, replies := event.Data, slices.Contains(w.Kinds, api.RunReply)
	switch event.Type {
	case api.EventProjectUpdated, api.EventBoardUpdated:
		return true
	case api.EventMemberUpdated:
		return data.Member == nil || data.Member.Name == w.Member.Name
	case api.EventTaskUpdated:
		return slices.ContainsFunc(data.Task.WaitingFor, func(wait api.Wait) bool {
			return (wait.Code == api.WaitAgentReview && slices.Contains(w.Kinds, api.RunReview)) ||
				(wait.Code == api.WaitCheck && slices.Contains(w.Kinds, api.RunCheck) && slices.Contains(roster.Commands(w.Member), wait.Subject))
		})
	case api.EventMessage, api.EventMessageEdited, api.EventAskCreated:
		return replies && slices.Contains(data.Wakes, w.Member.Name)
	case api.EventRunEnded:
		return replies && data.Run.Member == w.Member.Name
	case api.EventAskAnswered:
		return replies
	}
	return false
}

func (w *waiter) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}
