package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// commitTimeout leaves room for the queued statements of the largest import.
	commitTimeout   = 5 * time.Minute
	rollbackTimeout = 30 * time.Second
)

// Querier is a pool or a transaction. It is also sqlc's DBTX.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Mode says how a transaction takes the board's lock, which comes before any
// row lock. One lock keeps the task graph, pauses and runs consistent with no
// lock order to get wrong, and the frequent writes share it.
type Mode int

const (
	// Exclusive runs alone.
	Exclusive Mode = iota
	// Shared runs beside other shared writes, and changes only rows that it has made or locked: a run's before a task's.
	Shared
	// Unlocked is for writes that no rule depends on, such as heartbeats. It waits for no other writer.
	Unlocked
	// Snapshot only reads.
	Snapshot
)

// Tx is a transaction in which a statement whose result nobody needs costs no
// round trip: it is queued, and goes out in order with the next query or the commit.
type Tx struct {
	conn    *pgxpool.Conn
	queued  *pgx.Batch
	release func()
}

// Begin reserves a connection and queues the start of a transaction. first
// names advisory locks to take before the board's. The caller must Close the transaction.
func (db *DB) Begin(ctx context.Context, mode Mode, first ...Lock) (*Tx, error) {
	tx := &Tx{queued: &pgx.Batch{}, release: func() {}}
	if mode == Exclusive || mode == Shared {
		if err := db.writers.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		tx.release = func() { db.writers.Release(1) }
	}
	var err error
	if tx.conn, err = db.Acquire(ctx); err != nil {
		tx.release()
		return nil, err
	}
	if mode == Snapshot {
		tx.Queue("begin isolation level repeatable read read only")
		return tx, nil
	}
	tx.Queue("begin")
	for _, lock := range first {
		tx.Queue("select pg_advisory_xact_lock($1, hashtext($2))", lock.Kind, lock.Name)
	}
	switch mode {
	case Exclusive:
		tx.Queue("select pg_advisory_xact_lock($1, 0)", LockRules)
	case Shared:
		tx.Queue("select pg_advisory_xact_lock_shared($1, 0)", LockRules)
	}
	return tx, nil
}

// Queue adds a statement to those that go out with the next query. If it fails, that query or the commit reports it.
func (tx *Tx) Queue(sql string, args ...any) *pgx.QueuedQuery { return tx.queued.Queue(sql, args...) }

// Later is the transaction for sqlc's :exec queries, which it queues.
func (tx *Tx) Later() Querier { return later{tx} }

type later struct{ *Tx }

func (l later) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	l.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}

// Flush sends the queued statements, and runs their callbacks.
func (tx *Tx) Flush(ctx context.Context) error {
	if tx.queued.Len() == 0 {
		return nil
	}
	batch := tx.queued
	tx.queued = &pgx.Batch{}
	return tx.conn.SendBatch(ctx, batch).Close()
}

// Exec runs a statement.
func (tx *Tx) Exec(ctx context.Context, sql string, args ...any) (tag pgconn.CommandTag, err error) {
	tx.Queue(sql, args...).Exec(func(done pgconn.CommandTag) error {
		tag = done
		return nil
	})
	err = tx.Flush(ctx)
	return tag, err
}

// Query runs a statement that returns rows.
func (tx *Tx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	before := tx.queued.QueuedQueries
	if len(before) == 0 {
		return tx.conn.Query(ctx, sql, args...)
	}
	tx.Queue(sql, args...)
	results := tx.conn.SendBatch(ctx, tx.queued)
	tx.queued = &pgx.Batch{}
	rows, err := lastResult(results, before)
	if err != nil {
		_ = results.Close()
		return nil, err
	}
	return &batchRows{Rows: rows, results: results}, nil
}

func lastResult(results pgx.BatchResults, before []*pgx.QueuedQuery) (_ pgx.Rows, err error) {
	for _, q := range before {
		if q.Fn != nil {
			err = q.Fn(results)
		} else {
			_, err = results.Exec()
		}
		if err != nil {
			return nil, err
		}
	}
	return results.Query()
}

// QueryRow runs a statement that returns at most one row.
func (tx *Tx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	rows, err := tx.Query(ctx, sql, args...)
	return firstRow{rows, err}
}

// Commit sends the queued statements and the commit. A caller that goes away does not interrupt it.
func (tx *Tx) Commit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	tx.Queue("commit").Exec(func(tag pgconn.CommandTag) error {
		if tag.String() == "ROLLBACK" {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	return tx.Flush(ctx)
}

// Close rolls back what was not committed, and frees the connection.
func (tx *Tx) Close(ctx context.Context) {
	if pg := tx.conn.Conn().PgConn(); !pg.IsClosed() && pg.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rollbackTimeout)
		defer cancel()
		// The pool drops a connection that is still in a transaction.
		_, _ = tx.conn.Exec(ctx, "rollback")
	}
	tx.conn.Release()
	tx.release()
}
