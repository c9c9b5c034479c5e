package server

import (
	"context"
	"net/netip"
	"os"
	"time"

	"uix.su/teamboard/server/internal/bridge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/callback"
	"uix.su/teamboard/server/internal/overview"
)

// ReachConfig holds the settings of callbacks.
type ReachConfig struct {
	// CallbackNetworks are the private networks that callbacks may reach.
	CallbackNetworks []netip.Prefix
	// CallbackBackoff is the wait after a first failed post, 5 s unless given; it doubles with each.
	CallbackBackoff time.Duration
}

func (s *Server) wireReach(context.Context) error {
	bridge.Register(s.pipeline)
	overview.Register(s.pipeline)
	callback.Register(s.pipeline, callback.Config{
		Networks: s.config.CallbackNetworks, Backoff: s.config.CallbackBackoff,
		Seen: func(name string) { s.gateway.presence.Touch(name, call.HTTP) },
	})
	return nil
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
