package task

import (
	"context"
	"sync"
	"sync/atomic"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Attendance says why ready tasks are not taken. Presence and live runs change too often to be stored with tasks, so
// the reason is found when it is read: once for each queue, and with at most one query for a page. It serves only reads.
type Attendance struct{ latest atomic.Pointer[reasons] }

// reasons holds what has been found in one situation, by queue. A list of tasks is the most frequent read, and so mostly needs no query.
type reasons struct {
	at      situation
	byQueue sync.Map
}

// situation is all that a reason depends on. Each arrival or departure of an agent, and each start or end of a run, is an event.
type situation struct {
	log    api.Position
	roster string
	second int64
}

func (a *Attendance) rollCall(tx *call.Tx) *rollCall {
	now, known := situation{tx.Position, tx.Roster.Version, tx.Now().Unix()}, a.latest.Load()
	if known == nil || known.at != now {
		known = &reasons{at: now}
		a.latest.Store(known)
	}
	return &rollCall{tx: tx, known: known}
}

// Explain sets Unattended on those of the shown tasks that are ready, and that no agent is about to take.
func (a *Attendance) Explain(ctx context.Context, tx *call.Tx, tasks []*api.Task) (err error) {
	team := a.rollCall(tx)
	for _, t := range tasks {
		if route, ready := readyButForHold(tx, t); ready {
			if t.Unattended, err = team.reason(ctx, route); err != nil {
				return err
			}
		}
	}
	return nil
}

// readyButForHold is ReadyRoute for a task whose last wait may be the pause or the budget that Set.show has added.
func readyButForHold(tx *call.Tx, t *api.Task) (Route, bool) {
	if n := len(t.WaitingFor); n > 0 {
		if hold := workHold(tx, t.Project, t.Assignee); hold != nil && *hold == t.WaitingFor[n-1] {
			stored := *t
			stored.WaitingFor = t.WaitingFor[:n-1]
			return ReadyRoute(&stored)
		}
	}
	return ReadyRoute(t)
}

// Queues explains, by name, each queue that the actor sees and that has tasks which no agent is about to take.
func (a *Attendance) Queues(ctx context.Context, tx *call.Tx) (map[string]*api.Unattended, error) {
	queues, err := taskdb.New(tx).QueueListFilled(ctx)
	if err != nil {
		return nil, err
	}
	team, found := a.rollCall(tx), map[string]*api.Unattended{}
	for _, q := range queues {
		if !tx.Actor.Sees(q.Project) {
			continue
		}
		why, err := team.reason(ctx, Route{q.Project, q.Member, q.Capabilities, q.Command, q.Profile})
		if err != nil {
			return nil, err
		}
		if why != nil {
			found[q.Name] = why
		}
	}
	return found, nil
}
