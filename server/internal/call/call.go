package call

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
)

// Call is one attempt at a request, by a known actor under one roster.
type Call struct {
	Pipeline  *Pipeline
	Roster    *roster.Roster
	Actor     Actor
	Transport Transport
	// Language is the caller's, for words in a result.
	Language string
	Envelope api.Write
	// Started is when the request arrived, whichever attempt this is.
	Started time.Time

	spec      *api.Spec
	input     *input
	headerKey string
	// principal is the token's own member, whom idempotency keys belong to.
	principal string
	// checked is set once the database has had its say on the roster, the key and the fence.
	checked bool
	result  json.RawMessage
}

// The modes of a write; see store.Mode.
const (
	Exclusive = store.Exclusive
	Shared    = store.Shared
	Unlocked  = store.Unlocked
)

const (
	maxTries  = 5
	busyPause = 20 * time.Millisecond
	// largeWrite is the number of events after which a write may have outgrown the database's plans.
	largeWrite = 200
)

// ErrBusy undoes a write that found its row locked. It runs again in a moment, and holds no connection meanwhile.
var ErrBusy = errors.New("another write holds the row")

// Read runs fn on a snapshot.
func (c *Call) Read(ctx context.Context, fn func(tx *Tx) error) error {
	return c.transact(ctx, store.Snapshot, fn)
}

// Commit runs fn as the call's write. Its changes, events and idempotency
// record commit together, and its result is the call's. fn may run more than once.
func Commit[Out any](ctx context.Context, c *Call, mode store.Mode, fn func(tx *Tx) (Out, error)) (out Out, err error) {
	var result []byte
	err = c.transact(ctx, mode, func(tx *Tx) error {
		if out, err = fn(tx); err != nil {
			return err
		}
		if result, err = json.Marshal(out); err != nil {
			return err
		}
		c.record(tx, result)
		return nil
	})
	if err == nil {
		c.result = result
	}
	if refusal, ok := errors.AsType[*Recorded](err); ok {
		if failed := c.Pipeline.System(ctx, func(tx *Tx) error { return refusal.Record(ctx, tx) }); failed != nil {
			return out, failed
		}
	}
	return out, err
}

// Recorded is a refusal that leaves a trace. The refused transaction is undone, so Record gets one of its own.
type Recorded struct {
	Refusal *api.Error
	Record  func(ctx context.Context, tx *Tx) error
}

func (r *Recorded) Error() string { return r.Refusal.Error() }

func (r *Recorded) Unwrap() error { return r.Refusal }

// System runs fn as an Exclusive write by the tracker itself. fn may run more than once.
func (p *Pipeline) System(ctx context.Context, fn func(tx *Tx) error) error {
	return p.SystemAs(ctx, Exclusive, fn)
}

// SystemRead runs fn on a snapshot that hides no project.
func (p *Pipeline) SystemRead(ctx context.Context, fn func(tx *Tx) error) error {
	return p.SystemAs(ctx, store.Snapshot, fn)
}

// SystemAs is System in another mode.
func (p *Pipeline) SystemAs(ctx context.Context, mode store.Mode, fn func(tx *Tx) error) error {
	for {
		c := &Call{Pipeline: p, Roster: p.Roster(), Actor: Tracker}
		err := c.transact(ctx, mode, fn)
		if !errors.Is(err, errStale) {
			return err
		}
		if err := p.rosters.Replace(ctx, c.Roster); err != nil {
			return err
		}
	}
}

func (c *Call) transact(ctx context.Context, mode store.Mode, fn func(tx *Tx) error) (err error) {
	var tx *Tx
	for tries := 1; ; {
		tx, err = c.attempt(ctx, mode, fn)
		if errors.Is(err, errExclusive) {
			mode = Exclusive
		} else if errors.Is(err, ErrBusy) {
			time.Sleep(busyPause) // a call that was given up meanwhile gets no connection
		} else if tries++; !store.Retryable(err) || tries > maxTries {
			break
		}
	}
	if err != nil {
		return err
	}
	if len(tx.events) > 0 {
		c.Pipeline.Feed.Committed()
	}
	for _, done := range tx.afterCommit {
		done()
	}
	if len(tx.events) >= largeWrite {
		_ = c.Pipeline.DB.AnalyzeGrown(ctx) // the background upkeep tries again, and reports
	}
	return nil
}

// attempt is the whole of a transaction: take the locks, admit the caller, run the handler, commit.
func (c *Call) attempt(ctx context.Context, mode store.Mode, fn func(tx *Tx) error) (*Tx, error) {
	inner, err := c.Pipeline.DB.Begin(ctx, mode, c.keyLock()...)
	if err != nil {
		return nil, err
	}
	defer inner.Close(ctx)
	var checks admission
	checks.ask(inner, c, mode)
	if err := inner.Flush(ctx); err != nil {
		return nil, err
	}
	if err := checks.judge(c); err != nil {
		return nil, err
	}
	tx := &Tx{
		Tx: inner, Pipeline: c.Pipeline, Roster: c.Roster, Actor: c.Actor, Transport: c.Transport, Language: c.Language, Run: checks.fence(),
		Position: checks.position, mode: mode, now: checks.now.Add(c.Pipeline.ClockShift()).Truncate(time.Microsecond),
	}
	if err := fn(tx); err != nil || mode == store.Snapshot {
		return tx, err
	}
	if c.spec != nil {
		if err := c.Pipeline.judge.Changes(c, c.spec, tx.events); err != nil {
			return tx, err
		}
	}
	if tx.Run != nil && !tx.Run.Ended {
		c.Pipeline.renew(inner, tx.now, c.Actor.Name, []string{tx.Run.ID})
	}
	return tx, tx.commit(ctx)
}
