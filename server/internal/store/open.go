// Package store opens and migrates the database, shares out its connections, and runs transactions.
package store

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"
)

const (
	defaultConnections = 20
	// sessions are the connections that a server holds beside its pool: one listens, and one holds Locks.
	sessions = 2
	// minConnections leaves the pool one connection for writers and one for everybody else.
	minConnections = sessions + 2
)

// sessionSettings are sent as a statement, since PgBouncer refuses start-up parameters that it does not know.
// The time-out and the keep-alives free the locks of a server that froze or vanished. No query runs long enough to repay compiling.
const sessionSettings = `set idle_in_transaction_session_timeout = '60s'; set tcp_keepalives_idle = 30;
	set tcp_keepalives_interval = 5; set jit = off`

// DB is a pool of connections to a migrated database.
type DB struct {
	*pgxpool.Pool
	// writers lets at most half of the pool wait for the board's lock, which leaves the rest to reads and heartbeats.
	// More than two for each processor would only take time from the one whose turn it is to commit.
	writers *semaphore.Weighted
	trips   *tripCounter
}

// Open connects, refuses a database that cannot hold the board, and migrates it.
// The URL's pool_max_conns bounds all of the server's connections together.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := parseURL(url)
	if err != nil {
		// The parser's message may repeat the password.
		return nil, errors.New("the database URL is malformed; write it as postgres://user:password@host:5432/database")
	}
	db := &DB{writers: semaphore.NewWeighted(min(int64(config.MaxConns/2), max(4, 2*int64(runtime.GOMAXPROCS(0))))), trips: &tripCounter{}}
	config.MaxConnIdleTime = time.Minute
	config.ConnConfig.Tracer = db.trips
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	config.AfterConnect = prepare
	if db.Pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if err = db.probeLocale(ctx); err == nil {
		err = migrate(ctx, db)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	// The pool's parser does not say whether its size was given.
	plain, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	if plain.RuntimeParams["pool_max_conns"] == "" {
		config.MaxConns = defaultConnections
	}
	config.MaxConns = max(config.MaxConns, minConnections) - sessions
	config.MinConns, config.MinIdleConns = min(config.MinConns, config.MaxConns), min(config.MinIdleConns, config.MaxConns)
	return config, nil
}

func prepare(ctx context.Context, conn *pgx.Conn) error {
	conn.TypeMap().RegisterType(&pgtype.Type{
		Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
	})
	return conn.PgConn().Exec(ctx, sessionSettings).Close()
}

// Session opens a connection beside the pool, for what must last longer than a transaction.
func (db *DB) Session(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, db.Config().ConnConfig)
	if err != nil {
		return nil, err
	}
	if err := prepare(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

func (db *DB) probeLocale(ctx context.Context) error {
	var folds bool
	if err := db.QueryRow(ctx, `select 'Я' ilike 'я'`).Scan(&folds); err != nil {
		return fmt.Errorf("cannot use the database: %w", err)
	}
	if !folds {
		return errors.New("this database's locale cannot compare Cyrillic letters; create it with " +
			"`create database teamboard template template0 encoding 'UTF8' locale 'C.UTF-8'`")
	}
	return nil
}

// Queries counts the round trips made so far; a pipelined batch is one.
func (db *DB) Queries() int64 { return db.trips.Load() }

type tripCounter struct{ atomic.Int64 }

func (c *tripCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (c *tripCounter) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*tripCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (*tripCounter) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (*tripCounter) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}
