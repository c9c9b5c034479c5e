// Package servertest starts real trackers, on real PostgreSQL, for tests. The
// test package's TestMain must call pgtest.Main.
package servertest

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/store"
)

// OwnerToken belongs to the human "owner" of every test server.
const OwnerToken = "test-owner-token-0123456789abcdef"

// Server is a running tracker.
type Server struct {
	*server.Server
	Config server.Config
	// Owner calls as the human "owner".
	Owner *client.Client

	t    testing.TB
	stop func()
}

// New starts a tracker on an empty database, and stops it when the test ends.
// Tasks are neither reserved nor backed off, and no late CI job is waited for, unless an option says so.
func New(t testing.TB, options ...func(*server.Config)) *Server {
	t.Helper()
	config := server.Config{Listen: "127.0.0.1:0", DataDir: t.TempDir(), Reserve: -1, RetryBackoff: -1}
	config.Log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	config.OwnerToken, config.CISettle = OwnerToken, -1
	config.Forges = map[string]forge.Forge{"git": git.New(filepath.Join(config.DataDir, "mirrors"))}
	for _, option := range options {
		option(&config)
	}
	if config.DatabaseURL == "" {
		config.DatabaseURL = pgtest.NewDatabase(t, migrate)
	}
	return start(t, config)
}

// Peer starts a second tracker on the same database.
func (s *Server) Peer() *Server {
	s.t.Helper()
	config := s.Config
	config.Listen = "127.0.0.1:0"
	return start(s.t, config)
}

// Stop ends the server; Restart brings it back.
func (s *Server) Stop() { s.stop() }

// Restart stops the server if it runs, and starts it again at the same address.
func (s *Server) Restart() {
	s.t.Helper()
	s.stop()
	*s = *start(s.t, s.Config)
}

func start(t testing.TB, config server.Config) *Server {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	running, err := server.New(ctx, config)
	if err != nil {
		cancel()
		t.Fatal(err)
	}
	done := make(chan error, 1)
	go func() { done <- running.Run(ctx) }()
	s := &Server{Server: running, Config: config, Owner: client.New(running.URL(), config.OwnerToken), t: t}
	s.Config.Listen = running.URL()[len("http://"):]
	s.stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(t, <-done)
	})
	t.Cleanup(s.stop)
	return s
}

func migrate(url string) error {
	db, err := store.Open(context.Background(), url)
	if err == nil {
		db.Close()
	}
	return err
}

// Exec runs SQL on the server's database, to set up what the API cannot, such as the passing of time.
func (s *Server) Exec(sql string, args ...any) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.Config.DatabaseURL)
	require.NoError(s.t, err)
	_, err = conn.Exec(s.t.Context(), sql, args...)
	require.NoError(s.t, errors.Join(err, conn.Close(s.t.Context())))
}
