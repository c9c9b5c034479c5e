package store_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/internal/store"
	tb "uix.su/teamboard/server/internal/testboard"
)

func migrated(t *testing.T) (url string) {
	t.Parallel()
	return pgtest.NewDatabase(t, func(url string) error {
		db, err := store.Open(context.Background(), url)
		if err != nil {
			return err
		}
		defer db.Close()
		_, err = db.Exec(context.Background(), "create table notes (id serial, n int unique) with (autovacuum_enabled = false)")
		return err
	})
}

const (
	addNote   = "insert into notes (n) values ($1)"
	readNotes = "select array(select n from notes order by id)"
)

func begin(t *testing.T, db *store.DB) *store.Tx {
	tx, err := db.Begin(t.Context(), store.Exclusive)
	require.NoError(t, err)
	return tx
}

func notes(t *testing.T, q store.Querier) (found []int) {
	require.NoError(t, q.QueryRow(t.Context(), readNotes).Scan(&found))
	return found
}

func TestQueuedStatementsGoOutInOrderWithTheNextQuery(t *testing.T) {
	db := tb.Open(t, migrated(t))
	tx, before := begin(t, db), db.Queries()
	defer tx.Close(t.Context())
	tx.Queue(addNote, 3)
	_, err := tx.Later().Exec(t.Context(), addNote, 1)
	require.NoError(t, err)
	tx.Queue("update notes set n = n * 10")
	tx.Queue(addNote, 2)
	require.Equal(t, before, db.Queries())
	require.Equal(t, []int{30, 10, 2}, notes(t, tx))
	tx.Queue(addNote, 4)
	require.NoError(t, tx.Commit(t.Context()))
	require.Equal(t, before+2, db.Queries())
	require.Equal(t, []int{30, 10, 2, 4}, notes(t, db))
}

func TestAQueuedFailureSurfacesAndUndoesEverything(t *testing.T) {
	db := tb.Open(t, migrated(t))
	for name, next := range map[string]func(context.Context, *store.Tx) error{
		"flush":   func(ctx context.Context, tx *store.Tx) error { return tx.Flush(ctx) },
		"commit":  func(ctx context.Context, tx *store.Tx) error { return tx.Commit(ctx) },
		"one row": func(ctx context.Context, tx *store.Tx) error { return tx.QueryRow(ctx, readNotes).Scan(new([]int)) },
		"rows": func(ctx context.Context, tx *store.Tx) error {
			_, err := tx.Query(ctx, readNotes)
			return err
		},
		"statement": func(ctx context.Context, tx *store.Tx) error {
			_, err := tx.Exec(ctx, addNote, 3)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			tx := begin(t, db)
			defer tx.Close(t.Context())
			for _, n := range []int{1, 1, 2} {
				tx.Queue(addNote, n)
			}
			err := next(t.Context(), tx)
			require.True(t, store.Duplicate(err), err)
			require.Error(t, tx.Commit(t.Context()), "a caller that overlooked the failure")
			require.Empty(t, notes(t, db))
		})
	}
}

func TestNoPlannerSettingIsOverridden(t *testing.T) {
	db := tb.Open(t, migrated(t))
	tx := begin(t, db)
	defer tx.Close(t.Context())
	session, err := db.Session(t.Context())
	require.NoError(t, err)
	defer session.Close(t.Context())
	for name, q := range map[string]store.Querier{"pool": db, "transaction": tx, "session": session} {
		var set []string
		require.NoError(t, q.QueryRow(t.Context(), `select array(select name from pg_settings where category like 'Query Tuning%'
			and source in ('session', 'client', 'database', 'user', 'database user'))`).Scan(&set))
		// PostgreSQL files jit here, but it only decides whether a chosen plan is compiled.
		require.Equal(t, []string{"jit"}, set, name)
	}
}

func TestOnlyATableThatHasDoubledIsAnalysed(t *testing.T) {
	db := tb.Open(t, migrated(t))
	for _, step := range []struct {
		name           string
		added, counted int
	}{
		{"a small table", 100, -1},
		{"grown", 9_900, 10_000},
		{"half as large again", 5_000, 10_000},
		{"doubled", 10_000, 25_000},
	} {
		_, err := db.Exec(t.Context(), "insert into notes (n) select null from generate_series(1, $1)", step.added)
		require.NoError(t, err)
		require.NoError(t, db.AnalyzeGrown(t.Context()))
		var counted int
		require.NoError(t, db.QueryRow(t.Context(), "select reltuples::int from pg_class where oid = 'notes'::regclass").Scan(&counted))
		require.Equal(t, step.counted, counted, step.name)
	}
}
