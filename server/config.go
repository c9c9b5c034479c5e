package server

import (
	"cmp"
	"log/slog"
	"time"
)

// Config is everything that a tracker needs. A zero field takes its default.
type Config struct {
	// Listen is the address to serve on; port 0 picks a free one.
	Listen      string
	DatabaseURL string
	// DataDir holds files and the mirrors of repositories.
	DataDir string
	// PublicURL is where people reach the board. It defaults to the listen address.
	PublicURL string
	// Timezone is where budgets' days begin. It defaults to the host's.
	Timezone *time.Location
	// Lease is how long a run taken over WebSocket lives without a heartbeat.
	Lease time.Duration
	// Heartbeat is the interval of pings on a socket.
	Heartbeat time.Duration
	// Reserve is how long a task that comes back is kept for its last holder. Negative is not at all.
	Reserve time.Duration
	// RetryBackoff is the wait after a first failure; it doubles with each. Negative is none.
	RetryBackoff time.Duration
	Version      string
	Log          *slog.Logger

	GatewayConfig
	MergeConfig
	FilesConfig
	ReachConfig
}

// The defaults of Config.
const (
	DefaultListen       = "127.0.0.1:8080"
	DefaultLease        = time.Minute
	DefaultHeartbeat    = 15 * time.Second
	DefaultReserve      = 10 * time.Minute
	DefaultRetryBackoff = 30 * time.Second
)

func (c Config) withDefaults() Config {
	c.Listen = cmp.Or(c.Listen, DefaultListen)
	c.Timezone = cmp.Or(c.Timezone, time.Local)
	c.Lease = cmp.Or(c.Lease, DefaultLease)
	c.Heartbeat = cmp.Or(c.Heartbeat, DefaultHeartbeat)
	c.Reserve = max(0, cmp.Or(c.Reserve, DefaultReserve))
	c.RetryBackoff = max(0, cmp.Or(c.RetryBackoff, DefaultRetryBackoff))
	c.Version = cmp.Or(c.Version, "dev")
	c.Log = cmp.Or(c.Log, slog.Default())
	return c
}
