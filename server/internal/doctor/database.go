package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"

	"uix.su/teamboard/migrations"
)

const oldestPostgres = 15

func (e *exam) database(ctx context.Context) {
	if e.NoDatabase != nil {
		e.Fail(e.NoDatabase.Error(), "Run the doctor as the server's user, with its flags and variables. A new board is made by `teamboard serve`.")
		return
	}
	conn, err := connect(ctx, e.DatabaseURL)
	if err != nil {
		e.Fail("no connection: "+err.Error(), "Check TEAMBOARD_DATABASE_URL, that PostgreSQL runs, and that it lets this host in.")
		return
	}
	holdsBoard, err := e.examinePostgres(ctx, conn)
	if err == nil && holdsBoard {
		holdsBoard, err = e.examineSchema(ctx, conn)
	}
	if err != nil {
		e.Fail("it cannot be read: "+err.Error(), "See PostgreSQL's log, and that the database's user owns the board's tables.")
	}
	if err == nil && holdsBoard {
		e.db = conn
	} else {
		_ = conn.Close(ctx) // Nothing was written.
	}
}

func connect(ctx context.Context, databaseURL string) (*pgx.Conn, error) {
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		// The parser's message may repeat the password.
		return nil, errors.New("the database URL is malformed; write it as postgres://user:password@host:5432/database")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return pgx.ConnectConfig(ctx, config.ConnConfig)
}

func (e *exam) examinePostgres(ctx context.Context, conn *pgx.Conn) (holdsBoard bool, err error) {
	var version, size int64
	var folds, readOnly, syncs bool
	err = conn.QueryRow(ctx, `select current_setting('server_version_num')::int / 10000, pg_database_size(current_database()), 'Я' ilike 'я',
		current_setting('transaction_read_only')::bool, current_setting('fsync')::bool, to_regclass('goose_db_version') is not null`).
		Scan(&version, &size, &folds, &readOnly, &syncs, &holdsBoard)
	if err != nil {
		return false, err
	}
	if version < oldestPostgres {
		e.Fail(fmt.Sprintf("PostgreSQL %d is too old", version), fmt.Sprintf("Move the board to PostgreSQL %d or later.", oldestPostgres))
	} else {
		e.OK("PostgreSQL %d answers, and the database takes %s", version, humanize.IBytes(uint64(size)))
	}
	if !folds {
		e.Fail("its locale cannot compare Cyrillic letters", "Create it with: create database teamboard template template0 encoding 'UTF8' locale 'C.UTF-8'")
	}
	if readOnly {
		e.Fail("it takes no writes", "Point TEAMBOARD_DATABASE_URL at the primary, and turn default_transaction_read_only off.")
	}
	if !syncs {
		e.Warn("fsync is off, so a power cut can destroy the board", "Set fsync = on in postgresql.conf.")
	}
	if !holdsBoard {
		e.Warn("it holds no board yet", "`teamboard serve` makes one. If you expected one here, check the database's name in TEAMBOARD_DATABASE_URL.")
	}
	// From here on PostgreSQL itself keeps the doctor from writing, and from waiting long behind a migration.
	_, err = conn.Exec(ctx, "set default_transaction_read_only = on; set statement_timeout = '1min'")
	return holdsBoard, err
}

func (e *exam) examineSchema(ctx context.Context, conn *pgx.Conn) (readable bool, err error) {
	var stored int64
	if err := conn.QueryRow(ctx, "select coalesce(max(version_id), 0) from goose_db_version").Scan(&stored); err != nil {
		return false, err
	}
	switch known := knownSchema(); {
	case stored > known:
		e.Fail(fmt.Sprintf("it has schema %d, and this build knows only %d", stored, known), "Run the newer Team Board that wrote it.")
		return false, nil
	case stored < known:
		e.Warn(fmt.Sprintf("it has schema %d, and this build will migrate it to %d", stored, known), "Run `teamboard backup FILE`, and then start this build's server.")
	default:
		e.OK("its schema, %d, is this build's", stored)
	}
	// Each server keeps one connection that listens to the log.
	err = conn.QueryRow(ctx, `select epoch, exists (select from pg_stat_activity where datname = current_database() and query like 'listen %')
		from log_head`).Scan(&e.epoch, &e.running)
	return true, err
}

func knownSchema() (known int64) {
	names, _ := fs.Glob(migrations.Files, "*.sql") // The pattern is valid.
	for _, name := range names {
		version, _ := goose.NumericComponent(name) // The server could not start otherwise.
		known = max(known, version)
	}
	return known
}
