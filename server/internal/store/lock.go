package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// The first key of each kind of advisory lock. A transaction takes them in this order: idempotency, rules, reviewer, log.
const (
	LockMigration   = 7400
	LockRules       = 7401
	LockIdempotency = 7402
	LockReviewer    = 7403
	LockLog         = 7404
)

// Lock names an advisory lock.
type Lock struct {
	Kind int
	Name string
}

const (
	lockRetry   = 100 * time.Millisecond
	lockTimeout = 10 * time.Second
)

// Locks are named locks that hold across all servers for longer than a
// transaction. They share one connection, which is open while any is held, so
// they end with their holder however that ends. A holder is not told if the
// connection breaks, and so must guard its writes in another way too.
type Locks struct {
	db *DB

	mu   sync.Mutex
	conn *pgx.Conn
	// held keeps this server's holders apart, since a session may take its own lock again.
	held map[string]bool
}

// NewLocks returns locks that use one of db's sessions.
func NewLocks(db *DB) *Locks { return &Locks{db: db, held: map[string]bool{}} }

// Lock waits until it has the named lock.
func (l *Locks) Lock(ctx context.Context, name string) (unlock func(), err error) {
	for pause := lockRetry; ; pause = min(2*pause, time.Second) {
		switch got, err := l.try(name); {
		case err != nil:
			return nil, err
		case got:
			return func() { l.unlock(name) }, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// try takes no caller's context, whose end would break the connection for every holder.
func (l *Locks) try(name string) (got bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[name] {
		return false, nil
	}
	if l.conn == nil {
		if l.conn, err = l.db.Session(ctx); err != nil {
			return false, err
		}
	}
	if err = l.conn.QueryRow(ctx, "select pg_try_advisory_lock(hashtextextended($1, 0))", name).Scan(&got); got {
		l.held[name] = true
	}
	l.closeIfDone(ctx, err)
	return got, err
}

func (l *Locks) unlock(name string) {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	if delete(l.held, name); l.conn != nil {
		_, err := l.conn.Exec(ctx, "select pg_advisory_unlock(hashtextextended($1, 0))", name)
		l.closeIfDone(ctx, err)
	}
}

func (l *Locks) closeIfDone(ctx context.Context, err error) {
	if err != nil || len(l.held) == 0 {
		_ = l.conn.Close(ctx) // closing frees whatever it still holds
		l.conn = nil
	}
}
