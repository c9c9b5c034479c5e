package backup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/server/internal/file/blob"
)

const scratch = "teamboard_restore"

// Restore replaces the board in a migrated database, in one transaction, and
// starts a new epoch. No server may be using the database.
//
// The rows are loaded into a scratch schema of the archive's version, and
// migrated there, so an old archive takes the same steps as an old database.
func (a *Archive) Restore(ctx context.Context, conn *pgx.Conn, blobs *blob.Store) error {
	if err := a.storeContent(ctx, blobs); err != nil {
		return err
	}
	err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		var home string
		if err := tx.QueryRow(ctx, "select current_schema()").Scan(&home); err != nil {
			return err
		}
		enter := portableText + "; create schema " + scratch + "; set local search_path = " + scratch + ", " + quote(home)
		if _, err := tx.Exec(ctx, enter); err != nil {
			return err
		}
		if err := a.rebuild(ctx, tx); err != nil {
			return err
		}
		if err := moveHome(ctx, tx, home); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "truncate river_job cascade"); err != nil {
			return err
		}
		if a.Jobs {
			if err := a.load(ctx, tx, jobs); err != nil {
				return err
			}
		}
		_, err := tx.Exec(ctx, `
			update river_job set state = 'available' where state = 'running';
			update log_head set epoch = gen_random_uuid();
			update roster set version = gen_random_uuid();
			drop schema `+scratch+` cascade`)
		return err
	})
	if err != nil {
		return fmt.Errorf("the restore failed, and the database is as it was: %w", err)
	}
	_, _ = conn.Exec(ctx, "analyze") // Autovacuum gathers the statistics later if this fails.
	return nil
}

// rebuild fills the scratch schema. Tables of other programs that shared the database are passed over.
func (a *Archive) rebuild(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, strings.Join(a.upTo, "\n;\n")); err != nil {
		return err
	}
	tables, err := listTables(ctx, tx)
	if err != nil {
		return err
	}
	err = refill(ctx, tx, tables, func(t table) error {
		i := slices.IndexFunc(a.Tables, func(stored table) bool { return stored.Name == t.Name })
		if i < 0 {
			return fmt.Errorf("the archive lacks the table %s", t.Name)
		}
		return a.load(ctx, tx, a.Tables[i])
	})
	if err != nil {
		return err
	}
	if err := setSequences(ctx, tx, a.Sequences); err != nil {
		return err
	}
	// A table with checks that are still deferred could be neither altered nor dropped.
	_, err = tx.Exec(ctx, "set constraints all immediate;\n"+strings.Join(a.since, "\n;\n"))
	return err
}

func (a *Archive) load(ctx context.Context, tx pgx.Tx, t table) error {
	rows, err := a.zip.Open(tablePrefix + t.Name)
	if err != nil {
		return err
	}
	defer rows.Close()
	if _, err := tx.Conn().PgConn().CopyFrom(ctx, rows, fmt.Sprintf("copy %s (%s) from stdin", quote(t.Name), t.columnList())); err != nil {
		return fmt.Errorf("table %s: %w", t.Name, err)
	}
	return nil
}

// moveHome copies the scratch schema's rows and sequences over the board's, and leaves the search path there.
func moveHome(ctx context.Context, tx pgx.Tx, home string) error {
	tables, err := listTables(ctx, tx)
	if err != nil {
		return err
	}
	sequences, err := listSequences(ctx, tx)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "set local search_path = "+quote(home)); err != nil {
		return err
	}
	err = refill(ctx, tx, tables, func(t table) error {
		_, err := tx.Exec(ctx, fmt.Sprintf("insert into %s (%s) overriding system value select %[2]s from %s",
			quote(t.Name), t.columnList(), quote(scratch, t.Name)))
		return err
	})
	if err != nil {
		return err
	}
	replaced, err := listSequences(ctx, tx)
	if err != nil {
		return err
	}
	for _, s := range replaced {
		if strings.HasPrefix(s.Name, "task_number_") {
			if _, err := tx.Exec(ctx, "drop sequence "+quote(s.Name)); err != nil {
				return err
			}
		}
	}
	return setSequences(ctx, tx, sequences)
}
