package testboard

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/store"
	st "uix.su/teamboard/server/servertest"
)

// On runs a server on this database.
func On(url string) func(*server.Config) { return func(c *server.Config) { c.DatabaseURL = url } }

// Open opens a database as a server does, until the test ends.
func Open(t *testing.T, url string) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

// Observer is a test's own connection, from which it watches a server's.
type Observer struct {
	*pgx.Conn
	t *testing.T
}

// Observe connects until the test ends.
func Observe(t *testing.T, url string) Observer {
	t.Helper()
	config, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	conn, err := pgx.ConnectConfig(t.Context(), config.ConnConfig)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close(context.Background())) })
	return Observer{conn, t}
}

// Others is the SQL that selects every connection to the database but the observer's.
const Others = " from pg_stat_activity where datname = current_database() and backend_type = 'client backend' and pid <> pg_backend_pid()"

// Until returns once a condition in SQL holds. PostgreSQL sends no signal about its own state, so this asks again and again.
func (o Observer) Until(condition string, args ...any) {
	o.t.Helper()
	ctx, cancel := context.WithTimeout(o.t.Context(), st.Patience)
	defer cancel()
	for tick := time.Tick(10 * time.Millisecond); ; <-tick {
		var holds bool
		require.NoError(o.t, o.QueryRow(ctx, "select "+condition, args...).Scan(&holds), condition)
		if holds {
			return
		}
	}
}

// HoldBoard takes the board's lock as a large write does, after those who wait for it already.
func (o Observer) HoldBoard() (release func()) {
	o.t.Helper()
	run := func(function string) {
		_, err := o.Exec(o.t.Context(), "select "+function+"($1, 0)", store.LockRules)
		require.NoError(o.t, err)
	}
	run("pg_advisory_lock")
	return func() { run("pg_advisory_unlock") }
}

// AwaitWriters returns once so many transactions wait for the board's lock, in a mode whose name in pg_locks is like the pattern.
func (o Observer) AwaitWriters(count int, mode string) {
	o.t.Helper()
	o.Until(`count(*) >= $1 from pg_locks where locktype = 'advisory' and not granted and classid::int = $2 and mode like $3
		and database = (select oid from pg_database where datname = current_database())`, count, store.LockRules, mode)
}

// Pooled bounds the connections of a server on the database at address.
func Pooled(t *testing.T, address string, connections int) string {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	parsed.RawQuery = strings.TrimPrefix(parsed.RawQuery+"&pool_max_conns="+strconv.Itoa(connections), "&")
	return parsed.String()
}
