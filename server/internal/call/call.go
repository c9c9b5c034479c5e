package call

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
)

// Call is one attempt at a request, by a known actor under one roster.
type Call struct {
	Pipeline  *Pipeline
	Roster    *Roster
	Actor     Actor
	Transport Transport
	Envelope  api.Write
	// Started is when the request arrived, whichever attempt this is.
	Started time.Time

	spec      *api.Spec
	input     *input
	headerKey string
	// principal is the token's own member, whom idempotency keys belong to.
	principal string
	// confirmed is set once a transaction has checked the roster, the key and the fence.
	confirmed bool
	result    json.RawMessage
}

// Mode says how a write takes the rules lock, which comes before any row lock.
// One lock for the whole board keeps the task graph, pauses and runs
// consistent with no lock order to get wrong; the frequent writes share it.
type Mode int

const (
	// Exclusive runs alone.
	Exclusive Mode = iota
	// Shared runs beside other shared writes, and must not touch more than its own new or locked rows.
	Shared
	// Unlocked is for writes that no rule depends on, such as heartbeats.
	Unlocked
	snapshot
)

const maxDeadlocks = 5

// Read runs fn on a snapshot.
func (c *Call) Read(ctx context.Context, fn func(tx *Tx) error) error {
	return c.transact(ctx, snapshot, fn)
}

// Commit runs fn as the call's write. Its changes, events, jobs and
// idempotency record commit together, and its result is the call's.
func Commit[Out any](ctx context.Context, c *Call, mode Mode, fn func(tx *Tx) (Out, error)) (out Out, err error) {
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
	return out, err
}

// System runs fn as an Exclusive write by the tracker itself. fn may run more than once.
func (p *Pipeline) System(ctx context.Context, fn func(tx *Tx) error) error {
	return p.SystemAs(ctx, Exclusive, fn)
}

// SystemRead runs fn on a snapshot that hides no project.
func (p *Pipeline) SystemRead(ctx context.Context, fn func(tx *Tx) error) error {
	return p.SystemAs(ctx, snapshot, fn)
}

// SystemAs is System in another mode.
func (p *Pipeline) SystemAs(ctx context.Context, mode Mode, fn func(tx *Tx) error) error {
	for {
		c := &Call{Pipeline: p, Roster: p.roster.Load(), Actor: Tracker}
		err := c.transact(ctx, mode, fn)
		if !errors.Is(err, errStale) {
			return err
		}
		if err := p.reloadRoster(ctx, c.Roster); err != nil {
			return err
		}
	}
}

func (c *Call) transact(ctx context.Context, mode Mode, fn func(tx *Tx) error) (err error) {
	for range maxDeadlocks {
		if err = c.attempt(ctx, mode, fn); !store.Deadlocked(err) {
			break
		}
	}
	return err
}

func (c *Call) attempt(ctx context.Context, mode Mode, fn func(tx *Tx) error) error {
	tx, err := c.begin(ctx, mode)
	if err != nil {
		return err
	}
	err = func() error {
		defer tx.Close(ctx)
		// Shared writes and snapshots open with their first query, which saves a round trip.
		if mode == Exclusive || c.fenced() {
			if err := tx.Open(ctx); err != nil {
				return err
			}
		}
		if err := fn(tx); err != nil {
			if refusal := tx.Open(ctx); refusal != nil {
				return refusal
			}
			return err
		}
		return tx.commit(ctx)
	}()
	if err == nil {
		for _, done := range tx.afterCommit {
			done()
		}
	}
	return err
}

// A first query is sent before the opening's answer is known. The setting
// teamboard.admitted tells it, should it do something that no rollback undoes.
const openingSQL = `select version, seq, epoch, clock_timestamp(), set_config('teamboard.admitted', (version = $1)::text, true)
	from roster, log_head`

func (c *Call) begin(ctx context.Context, mode Mode) (*Tx, error) {
	inner, err := c.Pipeline.DB.Begin(ctx, mode == snapshot)
	if err != nil {
		return nil, err
	}
	tx := &Tx{Tx: inner, Pipeline: c.Pipeline, Roster: c.Roster, Actor: c.Actor, Transport: c.Transport}
	if mode != snapshot {
		c.lockKey(tx)
	}
	switch mode {
	case Exclusive:
		tx.OpenWith("select pg_advisory_xact_lock($1, 0)", store.LockRules)
	case Shared:
		tx.OpenWith("select pg_advisory_xact_lock_shared($1, 0)", store.LockRules)
	}
	tx.OpenWith(openingSQL, c.Roster.version).QueryRow(func(row pgx.Row) error {
		var version string
		if err := row.Scan(&version, &tx.position.Head, &tx.position.Epoch, &tx.now, nil); err != nil {
			return err
		}
		if version != c.Roster.version {
			return errStale
		}
		c.confirmed = true
		return nil
	})
	c.checkKey(tx)
	if c.fenced() {
		c.fence(tx, mode != snapshot)
	}
	return tx, nil
}
