package run

import (
	"slices"
	"sync"

	"uix.su/teamboard/api"
)

// Live is one member's runs in progress. The zero value is ready to use.
type Live struct{ runs sync.Map }

func (l *Live) add(r *Run)    { l.runs.Store(r, nil) }
func (l *Live) remove(r *Run) { l.runs.Delete(r) }

// Notify wakes the runs that an event concerns.
func (l *Live) Notify(event api.Event) {
	data := event.Data
	l.each(func(r *Run) {
		switch event.Type {
		case api.EventMessage, api.EventMessageEdited:
			if data.Steer == r.ID || slices.Contains(data.Wakes, r.Member) {
				r.MessageArrived.Raise()
			}
		case api.EventRunEnded:
			if data.Run != nil && data.Run.ID == r.ID {
				r.Lease.Ended(data.Run.EndReason)
			}
		case api.EventAskAnswered, api.EventAskExpired:
			if data.Ask != nil && data.Ask.Run == r.ID {
				r.AskClosed.Raise()
			}
		}
	})
}

// CatchUp makes every run ask for whatever a lost link may have hidden.
func (l *Live) CatchUp() {
	l.each(func(r *Run) {
		r.Lease.CheckNow()
		r.MessageArrived.Raise()
		r.AskClosed.Raise()
	})
}

func (l *Live) each(visit func(*Run)) {
	for r := range l.runs.Range {
		visit(r.(*Run))
	}
}
