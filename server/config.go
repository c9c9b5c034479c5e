package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"path/filepath"
	"time"

	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/file/blob"
	"uix.su/teamboard/server/internal/openid"
	"uix.su/teamboard/server/internal/speech"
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
	// Clock, if set, tells the time by which leases, budgets, waits, retries, presence and sign-ins run out.
	// It is for tests, which move it forward.
	Clock   func() time.Time
	Version string
	Log     *slog.Logger

	GatewayConfig
	MergeConfig
	FilesConfig
	ReachConfig

	// Speech, if it has a URL, transcribes voice notes.
	Speech Speech
	// Releases, if set, is the folder of the release's archives and their SHA256SUMS, from which other machines get the runner.
	Releases string
}

// Speech names an OpenAI-compatible service for audio/transcriptions.
type Speech = speech.Config

// DefaultSpeechTimeout is how long that service may take, beyond a recording's own length.
const DefaultSpeechTimeout = speech.DefaultTimeout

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
	c.MergeTurn = cmp.Or(c.MergeTurn, DefaultMergeTurn)
	c.CIWait = cmp.Or(c.CIWait, DefaultCIWait)
	c.CISettle = max(0, cmp.Or(c.CISettle, DefaultCISettle))
	c.BaseWait = max(0, cmp.Or(c.BaseWait, DefaultBaseWait))
	c.ForgePoll = cmp.Or(c.ForgePoll, DefaultForgePoll)
	c.MaxFileBytes = cmp.Or(c.MaxFileBytes, DefaultMaxFileBytes)
	c.Version = cmp.Or(c.Version, "dev")
	c.Log = cmp.Or(c.Log, slog.Default())
	return c
}

// MergeConfig holds the settings of repositories and the merge queue.
type MergeConfig struct {
	// Forges reach repositories. Their keys are the kinds that api.Repo names, such as api.ForgeGit.
	Forges map[string]forge.Forge
	// MergeTurn is how long the first in a queue may wait for its checks before others go ahead.
	MergeTurn time.Duration
	// CIWait is how long CI may stay unsettled before a person is asked.
	CIWait time.Duration
	// CISettle is how long after a commit's first job more may appear, so that CI is not yet green. Negative is not at all.
	CISettle time.Duration
	// BaseWait is how long a merge may wait for the jobs that run on the base branch. Negative is not at all.
	BaseWait time.Duration
	// ForgePoll is the interval at which open merge requests are read from their forges.
	ForgePoll time.Duration
}

// The defaults of MergeConfig.
const (
	DefaultMergeTurn = 30 * time.Minute
	DefaultCIWait    = 30 * time.Minute
	DefaultCISettle  = 30 * time.Second
	DefaultBaseWait  = 30 * time.Minute
	DefaultForgePoll = 10 * time.Second
)

// DefaultMaxFileBytes is the largest upload, unless Config says otherwise.
const DefaultMaxFileBytes = 2 << 30

// S3 names a bucket of any S3-compatible service.
type S3 = blob.S3

// FilesConfig says where files are kept.
type FilesConfig struct {
	// S3, if set, holds the files in place of the data directory.
	S3           S3
	MaxFileBytes int64
}

func (c Config) openBlobs(ctx context.Context) (*blob.Store, error) {
	return blob.Open(ctx, blob.Config{Dir: filepath.Join(c.DataDir, "files"), S3: c.S3})
}

// ReachConfig holds the settings of callbacks.
type ReachConfig struct {
	// CallbackNetworks are the private networks that callbacks may reach.
	CallbackNetworks []netip.Prefix
	// CallbackBackoff is the wait after a first failed post, 5 s unless given; it doubles with each.
	CallbackBackoff time.Duration
}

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
	// OIDC, if set, lets people sign in through a provider.
	OIDC OIDC
}

// OIDC names an OpenID Connect provider, and the board as its client.
type OIDC = openid.Config
