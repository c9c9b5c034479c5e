package server

import (
	"context"
	"log/slog"
	"net/netip"
	"strings"
	"time"

	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/transport"
	"uix.su/teamboard/web"
)

// DefaultRateLimit lies far above what a busy runner or a browser needs.
const DefaultRateLimit = 500

// GatewayConfig holds the settings of sign-in and the network. Limits count on each server separately.
type GatewayConfig struct {
	// OwnerToken creates the human "owner" with this token, on a board that has no owner.
	OwnerToken string
	// MetricsToken reads /metrics, as an owner's token also does.
	MetricsToken string
	// RateLimit is a member's calls a second, with bursts of twice as many. Zero lifts it.
	RateLimit float64
	// MaxSockets and MaxCalls cap what one member has open at once, at 1024 unless
	// given. The whole server takes 16 times as many.
	MaxSockets, MaxCalls int
	// StallTimeout drops a client that sends or reads nothing in mid-transfer, after 30 s unless given.
	StallTimeout time.Duration
	// TrustedProxies are the networks whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
}

type gateway struct {
	*transport.Transport
	presence  *member.Presence
	setupLink string
}

func (s *Server) wireGateway(ctx context.Context) (err error) {
	p, c := s.pipeline, s.config.GatewayConfig
	p.Log = transport.WithRequestIDs(p.Log)
	member.Register(p)
	s.gateway.presence = member.NewPresence(p)
	s.gateway.Transport, err = transport.New(p, s.gateway.presence, transport.Config{
		RateLimit: c.RateLimit, MaxSockets: c.MaxSockets, MaxCalls: c.MaxCalls, StallTimeout: c.StallTimeout,
		TrustedProxies: c.TrustedProxies, MetricsToken: c.MetricsToken, Web: web.Dist,
	})
	if err != nil {
		return err
	}
	s.gateway.setupLink, err = member.FirstOwner(ctx, p, c.OwnerToken)
	return err
}

// SetupLink is the one-time link that creates the first owner. It is empty when the board had one at the start.
func (s *Server) SetupLink() string { return s.gateway.setupLink }

// LoginLink makes a person's one-time sign-in link from the database alone,
// whether or not a server is running. With no name it is for the only owner.
func LoginLink(ctx context.Context, databaseURL, publicURL, name string) (string, error) {
	db, err := store.Open(ctx, databaseURL)
	if err != nil {
		return "", err
	}
	defer db.Close()
	p, err := call.New(ctx, db, slog.Default(), call.Settings{PublicURL: strings.TrimRight(publicURL, "/")})
	if err != nil {
		return "", err
	}
	return member.HostLink(ctx, p, name)
}
