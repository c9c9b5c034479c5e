package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const finishTimeout = 30 * time.Second

// Tx is a transaction that sends its opening statements together with the
// first query, and its closing ones together with the commit. It satisfies
// sqlc's DBTX.
type Tx struct {
	conn    *pgxpool.Conn
	opening *pgx.Batch // nil once sent
	refusal error      // from an opening statement; it fails every later query
}

// Begin reserves a connection. The caller must Close the transaction.
func (db *DB) Begin(ctx context.Context, readOnly bool) (*Tx, error) {
	conn, err := db.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	tx := &Tx{conn: conn, opening: &pgx.Batch{}}
	if readOnly {
		tx.opening.Queue("begin isolation level repeatable read read only")
	} else {
		tx.opening.Queue("begin")
	}
	return tx, nil
}

// OpenWith adds a statement to those that precede the first query. An error
// from its callback refuses the whole transaction.
func (tx *Tx) OpenWith(sql string, args ...any) *pgx.QueuedQuery {
	return tx.opening.Queue(sql, args...)
}

// Require runs a query whose callback may refuse the transaction: with the
// first query if that is still to come, and otherwise at once.
func (tx *Tx) Require(ctx context.Context, check func(pgx.Row) error, sql string, args ...any) error {
	if tx.opening == nil {
		return check(tx.QueryRow(ctx, sql, args...))
	}
	tx.OpenWith(sql, args...).QueryRow(check)
	return nil
}

// Open sends the opening statements, unless a query already has.
func (tx *Tx) Open(ctx context.Context) error {
	if tx.opening == nil {
		return tx.refusal
	}
	results, err := tx.send(ctx, "")
	if err != nil {
		return err
	}
	return results.Close()
}

// send sends the opening statements and sql, and reads the former's results.
// It runs their callbacks itself, since pgx takes a callback's error for a
// failed statement and prepares everything again.
func (tx *Tx) send(ctx context.Context, sql string, args ...any) (pgx.BatchResults, error) {
	opening, batch := tx.opening, &pgx.Batch{}
	tx.opening = nil
	for _, q := range opening.QueuedQueries {
		batch.Queue(q.SQL, q.Arguments...)
	}
	if sql != "" {
		batch.Queue(sql, args...)
	}
	results := tx.conn.SendBatch(ctx, batch)
	for _, q := range opening.QueuedQueries {
		if q.Fn != nil {
			tx.refusal = q.Fn(results)
		} else {
			_, tx.refusal = results.Exec()
		}
		if tx.refusal != nil {
			_ = results.Close()
			return nil, tx.refusal
		}
	}
	return results, nil
}

// Exec runs a statement.
func (tx *Tx) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if err := tx.Open(ctx); err != nil {
		return pgconn.CommandTag{}, err
	}
	return tx.conn.Exec(ctx, sql, args...)
}

// Query runs a statement that returns rows.
func (tx *Tx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if tx.refusal != nil {
		return nil, tx.refusal
	}
	if tx.opening == nil {
		return tx.conn.Query(ctx, sql, args...)
	}
	results, err := tx.send(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	rows, err := results.Query()
	if err != nil {
		_ = results.Close()
		return nil, err
	}
	return &batchRows{Rows: rows, results: results}, nil
}

// QueryRow runs a statement that returns at most one row.
func (tx *Tx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	rows, err := tx.Query(ctx, sql, args...)
	return firstRow{rows, err}
}

// Pgx gives the open transaction to a library that wants pgx's own type. The
// library must not commit it.
func (tx *Tx) Pgx(ctx context.Context) (pgx.Tx, error) {
	if err := tx.Open(ctx); err != nil {
		return nil, err
	}
	return tx.conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: ";"})
}

// Commit sends closing and the commit in one round trip. A caller that goes
// away does not interrupt it.
func (tx *Tx) Commit(ctx context.Context, closing *pgx.Batch) error {
	if err := tx.Open(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTimeout)
	defer cancel()
	closing.Queue("commit").Exec(func(tag pgconn.CommandTag) error {
		if tag.String() == "ROLLBACK" {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	return tx.conn.SendBatch(ctx, closing).Close()
}

// Close rolls back what was not committed, and frees the connection.
func (tx *Tx) Close(ctx context.Context) {
	if pg := tx.conn.Conn().PgConn(); !pg.IsClosed() && pg.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTimeout)
		defer cancel()
		// The pool drops a connection that is still in a transaction.
		_, _ = tx.conn.Exec(ctx, "rollback")
	}
	tx.conn.Release()
}

// batchRows ends its batch with its rows, which frees the connection for the next query.
type batchRows struct {
	pgx.Rows
	results pgx.BatchResults
}

func (r *batchRows) Next() bool {
	if r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *batchRows) Close() {
	r.Rows.Close()
	_ = r.results.Close() // Err reports the statement's failure, and the next query a broken connection
}

type firstRow struct {
	rows pgx.Rows
	err  error
}

func (r firstRow) Scan(dest ...any) error {
	if r.err != nil {
		return r.err
	}
	defer r.rows.Close()
	if !r.rows.Next() {
		if err := r.rows.Err(); err != nil {
			return err
		}
		return pgx.ErrNoRows
	}
	if err := r.rows.Scan(dest...); err != nil {
		return err
	}
	r.rows.Close()
	return r.rows.Err()
}
