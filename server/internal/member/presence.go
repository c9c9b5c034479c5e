package member

import (
	"context"
	"slices"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member/memberdb"
	"uix.su/teamboard/server/internal/roster"
)

// Presence decides who is online. Each server notes its callers in memory and
// stores them in batches; any server then announces the changes, once.
//
// A closed socket ends nothing by itself, so a link that flaps makes no events.
type Presence struct {
	pipeline *call.Pipeline
	// socketGrace outlasts two pings. callGrace is longer, since nothing pings a plain HTTP client.
	socketGrace, callGrace time.Duration
	arrival                chan struct{}

	mu   sync.Mutex
	seen map[string]*contact

	// Only run uses these: the last time that the database answered, and since when it has without a gap.
	reached, steadySince time.Time
}

type contact struct {
	until  time.Time
	stored bool
}

// NewPresence adds the background work to p.
func NewPresence(p *call.Pipeline) *Presence {
	beat := p.Settings.Heartbeat
	presence := &Presence{
		pipeline: p, socketGrace: beat * 5 / 2, callGrace: beat * 8,
		arrival: make(chan struct{}, 1), seen: map[string]*contact{},
	}
	p.Go(presence.run)
	return presence
}

// Touch notes a call or a pong. It does not wait for the database.
func (p *Presence) Touch(name string, transport call.Transport) {
	grace, now := p.callGrace, p.pipeline.Now()
	if transport == call.Socket {
		grace = p.socketGrace
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.seen[name]
	if last == nil {
		last = &contact{}
		p.seen[name] = last
	}
	if last.until.Before(now) {
		select {
		case p.arrival <- struct{}{}:
		default:
		}
	}
	*last = contact{until: now.Add(grace)}
}

func (p *Presence) run(ctx context.Context) {
	ticker := time.NewTicker(p.pipeline.Settings.Heartbeat / 2)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-p.arrival:
		}
		err := p.store(ctx)
		if err == nil {
			err = p.announce(ctx)
		}
		if err != nil && !failing && ctx.Err() == nil {
			p.pipeline.Log.Warn("cannot record who is online", "error", err)
		}
		failing = err != nil
	}
}

// store drops its batch on a failure: whoever is still there is noted again.
func (p *Presence) store(ctx context.Context) error {
	var names []string
	var seconds []float64
	p.mu.Lock()
	for name, last := range p.seen {
		if !last.stored {
			last.stored = true
			names, seconds = append(names, name), append(seconds, time.Until(last.until).Seconds())
		}
	}
	p.mu.Unlock()
	if len(names) == 0 {
		return nil
	}
	return memberdb.New(p.pipeline.DB).PresenceExtend(ctx, names, seconds)
}

func (p *Presence) announce(ctx context.Context) error {
	if due, err := p.changes(ctx, p.pipeline.DB); err != nil || len(due) == 0 {
		return err
	}
	return p.pipeline.System(ctx, func(tx *call.Tx) error {
		// Under the lock, since another server may have announced them meanwhile.
		due, err := p.changes(ctx, tx)
		if err != nil {
			return err
		}
		for _, change := range due {
			setOnline(tx, change.Name, change.Arrived)
		}
		return nil
	})
}

// changes holds departures back after a start, an outage or a sleep, until
// those who never left have had time to show it.
func (p *Presence) changes(ctx context.Context, db memberdb.DBTX) ([]memberdb.PresenceChangesRow, error) {
	due, err := memberdb.New(db).PresenceChanges(ctx, p.pipeline.ClockShift().Seconds())
	if err != nil {
		return nil, err
	}
	// A gap is one in real time. The monotonic clock stands still while a laptop sleeps.
	wall, now := time.Now().Round(0), p.pipeline.Now().Round(0)
	if wall.Sub(p.reached) > p.pipeline.Settings.Heartbeat*3/2 {
		p.steadySince = now
	}
	p.reached = wall
	if now.Sub(p.steadySince) < p.socketGrace {
		due = slices.DeleteFunc(due, func(change memberdb.PresenceChangesRow) bool { return !change.Arrived })
	}
	return due, nil
}

func setOnline(tx *call.Tx, name string, online bool) {
	m := tx.Roster.Members[name].Member
	m.Online = online
	if m.Kind == api.KindAgent {
		event := api.Event{Type: api.EventAgentOffline, Actor: name, Data: api.EventData{Member: &m}}
		if online {
			event.Type = api.EventAgentConnected
		}
		tx.Emit(event)
	}
	roster.SetOnline(tx.Tx, name, online)
}
