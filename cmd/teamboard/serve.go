package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"uix.su/teamboard/bridges/mattermost"
	"uix.su/teamboard/bridges/telegram"
	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/internal/version"
	"uix.su/teamboard/server"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the tracker", Args: cobra.NoArgs, PreRunE: applyVariables,
		Long: "Run the tracker. On an empty database it prints a one-time link that creates the owner.\n\n" +
			"Each flag is also a variable: --public-url is TEAMBOARD_PUBLIC_URL. Secrets are only variables:\n" +
			"TEAMBOARD_OWNER_TOKEN, TEAMBOARD_GITEA_TOKEN, TEAMBOARD_GITHUB_TOKEN, TEAMBOARD_TELEGRAM_TOKEN,\n" +
			"TEAMBOARD_MATTERMOST_TOKEN, TEAMBOARD_METRICS_TOKEN, TEAMBOARD_SPEECH_TOKEN, TEAMBOARD_OIDC_CLIENT_SECRET.\n" +
			"With _FILE after its name, a variable names a file that holds the value.",
	}
	s := serveFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		s.config.Log = s.newLogger(cmd.ErrOrStderr())
		slog.SetDefault(s.config.Log)
		if err := s.resolve(); err != nil {
			return err
		}
		if s.config.Forges, err = s.forges.open(s.config.DataDir); err != nil {
			return err
		}
		return s.store.own(cmd.Context(), s.config.Log, func(ctx context.Context) error { return serve(ctx, cmd, s.config, *s.bot, *s.team) })
	}
	return cmd
}

// serveSettings are the flags and variables of serve, which doctor takes too.
type serveSettings struct {
	config    server.Config
	flags     *pflag.FlagSet
	forges    *forgeSettings
	store     *storage
	bot       *telegram.Config
	team      *mattermost.Config
	newLogger func(io.Writer) *slog.Logger

	resolveOIDC, resolveSpeech func() error
}

func serveFlags(flags *pflag.FlagSet) *serveSettings {
	s := &serveSettings{config: server.Config{Version: version.String()}, flags: flags}
	serverFlags(flags, &s.config)
	s.forges, s.store, s.newLogger = forgeFlags(flags), storageFlags(flags, &s.config), logFlags(flags)
	s.bot, s.team = telegramFlags(flags), mattermostFlags(flags)
	s.resolveOIDC, s.resolveSpeech = oidcFlags(flags, &s.config.OIDC), speechFlags(flags, &s.config.Speech)
	return s
}

// resolve completes the settings once the flags are parsed, and touches nothing.
func (s *serveSettings) resolve() error {
	config := &s.config
	if config.RateLimit < 0 || config.MaxSockets < 0 || config.MaxCalls < 0 {
		return envflag.Usagef("--rate-limit, --max-sockets and --max-calls must not be negative")
	}
	err := readSecrets(map[string]*string{
		"TEAMBOARD_OWNER_TOKEN": &config.OwnerToken, "TEAMBOARD_METRICS_TOKEN": &config.MetricsToken,
		"TEAMBOARD_TELEGRAM_TOKEN": &s.bot.BotToken,
	})
	if err != nil {
		return err
	}
	if s.bot.Proxy, err = telegramProxy(s.flags); err != nil {
		return err
	}
	return cmp.Or(resolveMattermost(s.team, false), s.resolveOIDC(), s.resolveSpeech(), s.store.resolve())
}

func serverFlags(flags *pflag.FlagSet, c *server.Config) {
	flags.StringVar(&c.Listen, "listen", server.DefaultListen, "The `address` to serve on")
	flags.Var(origin(&c.PublicURL), "public-url", "The `URL` that people open (default the listen address)")
	flags.Var(newValue(&c.Timezone, "", time.LoadLocation), "timezone", "The `zone` in which days begin, such as Europe/Moscow (default the host's)")
	flags.Var(period(&c.Lease, server.DefaultLease), "lease", "The `time` that a runner's run lives without a heartbeat")
	flags.Var(period(&c.Heartbeat, server.DefaultHeartbeat), "heartbeat", "The `time` between pings on a socket")
	flags.Var(periodOrNone(&c.Reserve, server.DefaultReserve), "reserve", "The `time` that a returning task is kept for its last holder")
	flags.Var(periodOrNone(&c.RetryBackoff, server.DefaultRetryBackoff), "retry-backoff", "The `time` to wait after a task's first failure")
	flags.Float64Var(&c.RateLimit, "rate-limit", server.DefaultRateLimit, "The `calls` a second that each member may make; 0 lifts the limit")
	flags.IntVar(&c.MaxSockets, "max-sockets", 0, "The `number` of sockets that each member may have open (default 1024)")
	flags.IntVar(&c.MaxCalls, "max-calls", 0, "The `number` of calls that each member may have waiting (default 1024)")
	flags.Var(networks(&c.TrustedProxies), "trusted-proxy", "The `networks` whose X-Forwarded-For is believed")
	flags.Var(networks(&c.CallbackNetworks), "callback-allow", "The private `networks` that callbacks may reach")
	flags.Var(newValue(&c.Releases, programFolder(), filepath.Abs), "releases", "The `directory` of the release's archives, from which other machines get the runner")
	flags.Var(byteSize(&c.MaxFileBytes, "2GiB"), "max-file-size", "The `size` of the largest file")
	flags.Var(period(&c.MergeTurn, server.DefaultMergeTurn), "merge-turn", "The `time` that the first in a merge queue may wait for its checks")
	flags.Var(period(&c.CIWait, server.DefaultCIWait), "ci-wait", "The `time` that CI may stay unsettled before a person is asked")
	flags.Var(periodOrNone(&c.CISettle, server.DefaultCISettle), "ci-settle", "The `time` after a commit's first CI job in which more may appear")
	flags.Var(periodOrNone(&c.BaseWait, server.DefaultBaseWait), "base-wait", "The `time` that a merge may wait for the CI jobs of the base branch")
	flags.Var(period(&c.ForgePoll, server.DefaultForgePoll), "forge-poll", "The `time` between readings of open merge requests")
}

func serve(ctx context.Context, cmd *cobra.Command, config server.Config, bot telegram.Config, team mattermost.Config) error {
	tracker, err := server.New(ctx, config)
	if err != nil {
		return err
	}
	if err := os.WriteFile(publicURLFile(config.DataDir), []byte(tracker.PublicURL()), 0o600); err != nil {
		config.Log.Warn("login-link will need --public-url", "error", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Team Board %s is at %s, with its data in %s\n", config.Version, tracker.PublicURL(), config.DataDir)
	if link := tracker.SetupLink(); link != "" {
		fmt.Fprintf(cmd.OutOrStdout(), "Open this link to create the owner. It works once:\n\n  %s\n\n", link)
	}
	group, ctx := errgroup.WithContext(ctx)
	// The bridges stop first, since they need the tracker to record their last posts and give up their leases.
	trackerCtx, stopTracker := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return tracker.Run(trackerCtx) })
	runBesideServer(ctx, tracker, bot, team, config.Log)
	<-ctx.Done()
	stopTracker()
	return group.Wait()
}

// programFolder follows a link, such as one from /usr/local/bin into an unpacked archive. It is empty if the system does not tell.
func programFolder() string {
	path, err := os.Executable()
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return ""
	}
	return filepath.Dir(path)
}

// publicURLFile remembers the server's address for commands on its host.
func publicURLFile(dataDir string) string { return filepath.Join(dataDir, "public-url") }
