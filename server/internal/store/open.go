// Package store opens and migrates the database, and runs transactions in few round trips.
package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const defaultConnections = 20

// DB is a pool of connections to a migrated database.
type DB struct {
	*pgxpool.Pool
	trips *tripCounter
}

// Open connects, refuses a database that cannot hold the board, and migrates it.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message may repeat the password.
		return nil, errors.New("the database URL is malformed; write it as postgres://user:password@host:5432/database")
	}
	db := &DB{trips: &tripCounter{}}
	config.MaxConns = max(config.MaxConns, defaultConnections)
	config.MaxConnIdleTime = time.Minute
	config.ConnConfig.Tracer = db.trips
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	// A frozen server must not keep its locks.
	config.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = "60s"
	config.ConnConfig.RuntimeParams["jit"] = "off"
	// A plan is cached while its table may still be empty, and a scan of it would stay as the table grows.
	config.ConnConfig.RuntimeParams["enable_seqscan"] = "off"
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		return nil
	}
	if db.Pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if err = db.probeLocale(ctx); err == nil {
		err = migrate(ctx, db.Pool)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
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
