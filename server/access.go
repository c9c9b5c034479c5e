package server

import (
	"context"
	"log/slog"
	"os"
	"strings"

	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/bridge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/store"
)

// SetupLink is the one-time link that creates the first owner. It is empty when the board had one at the start.
func (s *Server) SetupLink() string { return s.setupLink }

// LoginLink makes a person's one-time sign-in link from the database alone,
// whether or not a server is running. With no name it is for the only owner.
func LoginLink(ctx context.Context, databaseURL, publicURL, name string) (string, error) {
	db, err := store.Open(ctx, databaseURL)
	if err != nil {
		return "", err
	}
	defer db.Close()
	p, err := call.New(ctx, db, slog.Default(), call.Settings{PublicURL: strings.TrimRight(publicURL, "/")}, run.Renew, authority.Table{})
	if err != nil {
		return "", err
	}
	return member.HostLink(ctx, p, name)
}

// BridgeToken returns a token for a chat bridge that runs inside this server, and
// makes the bridge's member on first use. It replaces the token of this server's last start.
func (s *Server) BridgeToken(ctx context.Context, name string) (string, error) {
	host, err := os.Hostname()
	if err != nil {
		return "", err
	}
	return bridge.Token(ctx, s.pipeline, name, "serve on "+host+" "+s.config.Listen)
}
