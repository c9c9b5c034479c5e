package run

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/wait"
)

var quiet = slog.New(slog.DiscardHandler)

func TestEventsWakeOnlyTheRunsThatTheyConcern(t *testing.T) {
	type woken struct{ message, ask, over bool }
	own, shared := &api.Ask{Run: "r1"}, &api.Ask{Project: "WEB", Tasks: []string{"WEB-1", "WEB-2"}, TaskCount: 2}
	for name, c := range map[string]struct {
		kind api.EventType
		data api.EventData
		want woken
	}{
		"a mention":                     {api.EventMessage, api.EventData{Wakes: []string{"coder"}}, woken{message: true}},
		"a mention of another":          {api.EventMessage, api.EventData{Wakes: []string{"reviewer"}}, woken{}},
		"a steer":                       {api.EventMessage, api.EventData{Steer: "r1"}, woken{message: true}},
		"another's steer":               {api.EventMessage, api.EventData{Steer: "r2"}, woken{}},
		"its end":                       {api.EventRunEnded, api.EventData{Run: &api.Run{ID: "r1"}}, woken{over: true}},
		"another's end":                 {api.EventRunEnded, api.EventData{Run: &api.Run{ID: "r2"}}, woken{}},
		"its Ask answered":              {api.EventAskAnswered, api.EventData{Ask: own}, woken{ask: true}},
		"its Ask expired":               {api.EventAskExpired, api.EventData{Ask: own}, woken{ask: true}},
		"its Ask updated":               {api.EventAskUpdated, api.EventData{Ask: own}, woken{}},
		"an Ask of many tasks answered": {api.EventAskAnswered, api.EventData{Ask: shared}, woken{}},
	} {
		r := &Run{Run: api.Run{ID: "r1", Member: "coder", Task: "WEB-1"}, MessageArrived: wait.NewSignal(), AskClosed: wait.NewSignal(),
			Lease: newLease(nil, api.Run{}, quiet, func(error) {})}
		var live Live
		live.add(r)
		live.Notify(api.Event{Type: c.kind, Data: c.data})
		assert.Equal(t, c.want, woken{len(r.MessageArrived) > 0, len(r.AskClosed) > 0, r.Lease.Over()}, name)
	}
}

func TestAgentThatEndsItsOwnRunMayFinishTheTurn(t *testing.T) {
	for reason, grace := range map[api.EndReason]time.Duration{
		api.EndCompleted: lastTurnGrace, api.EndAsked: lastTurnGrace, api.EndReleased: lastTurnGrace,
		api.EndExpired: 0, api.EndStopped: 0, api.EndFailed: 0, "": 0,
	} {
		synctest.Test(t, func(t *testing.T) {
			work, stopWork := context.WithCancelCause(t.Context())
			lease, ended := newLease(nil, api.Run{}, quiet, stopWork), time.Now()
			lease.Ended(reason)
			lease.Ended(api.EndExpired) // only the first counts
			assert.True(t, lease.Over())
			<-work.Done()
			assert.Equal(t, grace, time.Since(ended), reason)
			assert.Equal(t, ErrOver, context.Cause(work))
		})
	}
}

func TestHeartbeatsComeWellWithinTheLease(t *testing.T) {
	for length, want := range map[time.Duration]time.Duration{time.Hour: maxHeartbeat, 4 * time.Second: time.Second, 0: minHeartbeat} {
		lease := newLease(nil, api.Run{LeaseExpiresAt: new(time.Time{}.Add(length))}, quiet, nil)
		assert.Equal(t, want, lease.interval, length)
	}
}
