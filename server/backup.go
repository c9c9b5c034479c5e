package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"uix.su/teamboard/server/internal/backup"
	"uix.su/teamboard/server/internal/store"
)

// BackupSummary describes a backup.
type BackupSummary = backup.Summary

// Backup writes one consistent archive of a board's database and files. Servers
// may keep running. It does not migrate, so a new build can back up an old board.
func Backup(ctx context.Context, config Config, w io.Writer) (BackupSummary, error) {
	conn, err := connect(ctx, config.DatabaseURL)
	if err != nil {
		return BackupSummary{}, err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	blobs, err := config.openBlobs(ctx)
	if err != nil {
		return BackupSummary{}, err
	}
	return backup.Write(ctx, conn, blobs, w)
}

// Restore puts the archive at path into the database and the file store, whole
// or not at all. If the database holds a board, it calls beforeReplacing, whose
// error stops it. Clients of the board get api.CodeResync afterwards.
func Restore(ctx context.Context, config Config, path string, beforeReplacing func() error) (BackupSummary, error) {
	archive, err := backup.Open(path)
	if err != nil {
		return BackupSummary{}, err
	}
	defer archive.Close()
	conn, err := connect(ctx, config.DatabaseURL)
	if err != nil {
		return BackupSummary{}, err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if err := awaitSolitude(ctx, conn); err != nil {
		return BackupSummary{}, err
	}
	occupied, err := holdsBoard(ctx, conn)
	if err == nil && occupied {
		err = beforeReplacing()
	}
	if err != nil {
		return BackupSummary{}, err
	}
	migrated, err := store.Open(ctx, config.DatabaseURL)
	if err != nil {
		return BackupSummary{}, err
	}
	migrated.Close()
	blobs, err := config.openBlobs(ctx)
	if err != nil {
		return BackupSummary{}, err
	}
	return archive.Summary, archive.Restore(ctx, conn, blobs)
}

// connect takes the same URLs as a server, with their settings for its pool.
func connect(ctx context.Context, databaseURL string) (*pgx.Conn, error) {
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return nil, errors.New("the database URL is malformed") // The parser's message may repeat the password.
	}
	return pgx.ConnectConfig(ctx, config.ConnConfig)
}

// awaitSolitude allows a moment for the connections of a server that has just stopped. It passes over those that PgBouncer keeps
// for its next client, which are new, or were last reset or checked.
func awaitSolitude(ctx context.Context, conn *pgx.Conn) error {
	const grace, pause = 3 * time.Second, 100 * time.Millisecond
	for deadline := time.Now().Add(grace); ; time.Sleep(pause) {
		var others int
		err := conn.QueryRow(ctx, `select count(*) from pg_stat_activity
			where datname = current_database() and backend_type = 'client backend' and pid <> pg_backend_pid()
				and not (state = 'idle' and lower(query) in ('', 'discard all', 'select 1'))`).Scan(&others)
		if err != nil || others == 0 {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%d other connections are using the database; stop every server before a restore", others)
		}
	}
}

func holdsBoard(ctx context.Context, conn *pgx.Conn) (occupied bool, err error) {
	if err := conn.QueryRow(ctx, "select to_regclass('members') is not null").Scan(&occupied); err != nil || !occupied {
		return false, err
	}
	err = conn.QueryRow(ctx, "select exists (select from members)").Scan(&occupied)
	return occupied, err
}
