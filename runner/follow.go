package runner

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

var followed = []api.EventType{api.EventMessage, api.EventRunEnded, api.EventAskAnswered, api.EventAskExpired,
	api.EventTaskUpdated, api.EventMemberUpdated}

// follow passes events on to the live runs. Events only make things prompt:
// heartbeats and polls find out whatever one would have told.
func (w *worker) follow(ctx context.Context, events *client.Subscription) {
	for {
		event, err := events.Next(ctx)
		if err == nil {
			w.react(event)
		} else if !pause(ctx, time.Second) {
			return
		} else {
			w.eachRun((*run).catchUp)
		}
	}
}

func (w *worker) react(event api.Event) {
	data, me := event.Data, w.store.Member
	switch {
	case event.Type == api.EventMessage:
		w.eachRun(func(r *run) {
			if data.Steer == r.ID || slices.Contains(data.Wakes, me) {
				r.mail.raise()
			}
		})
	case event.Type == api.EventRunEnded && data.Run != nil:
		w.eachRun(func(r *run) {
			if r.ID == data.Run.ID {
				r.Ended(data.Run.EndReason)
			}
		})
	case data.Ask != nil:
		w.eachRun(func(r *run) {
			if r.ID == data.Ask.Run {
				r.answered.raise()
			}
		})
	case data.Member != nil && data.Member.Name == me:
		w.me.Store(data.Member)
	case data.Task != nil && data.Task.Status.Closed():
		w.markUntidy(data.Task.Key)
	}
}

// signal wakes one waiter, now or when it next waits, and never blocks its sender.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
