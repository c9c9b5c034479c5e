package main

import (
	"context"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"uix.su/teamboard/bridges/mattermost"
	"uix.su/teamboard/bridges/telegram"
	"uix.su/teamboard/internal/cli"
	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/server"
)

// bridgeCommand is also the noun of the bridge.* operations, which internal/cli adds to it.
func bridgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "telegram", Short: "Run the Telegram bridge apart from the server", Args: cobra.NoArgs,
		Long: "Run the Telegram bridge apart from the server. It reads TEAMBOARD_URL, TEAMBOARD_TOKEN (a bridge\n" +
			"member's) and TEAMBOARD_TELEGRAM_TOKEN (the bot's). Given the bot's token, `serve` runs the bridge itself.",
		PreRunE: applyVariables,
	}
	bot, newLogger := telegramFlags(cmd.Flags()), logFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		bot.Logger = newLogger(cmd.ErrOrStderr())
		if bot.Proxy, err = telegramProxy(cmd.Flags()); err != nil {
			return err
		}
		if bot.URL, bot.Token, err = cli.Address(); err != nil {
			return err
		}
		if bot.BotToken, err = envflag.Secret("TEAMBOARD_TELEGRAM_TOKEN"); err != nil {
			return err
		}
		if bot.BotToken == "" {
			return envflag.Usagef("set TEAMBOARD_TELEGRAM_TOKEN to the token that @BotFather gave")
		}
		return telegram.Run(cmd.Context(), *bot)
	}
	bridge := &cobra.Command{Use: "bridge"}
	bridge.AddCommand(cmd, mattermostCommand())
	return bridge
}

func telegramFlags(flags *pflag.FlagSet) *telegram.Config {
	var bot telegram.Config
	flags.Int64Var(&bot.Chat, "chat", 0, "The `id` of the Telegram chat (default the one bound in Settings)")
	flags.StringVar(&bot.BotURL, "telegram-url", "", "The `URL` of a Bot API server (default Telegram's)")
	// It is checked later, since the refusal of a flag repeats its value, and with it the password.
	flags.String("telegram-proxy", "", "The `URL` of an HTTP or SOCKS5 proxy for Telegram alone")
	return &bot
}

// telegramProxy returns nil if the flag is not set.
func telegramProxy(flags *pflag.FlagSet) (*url.URL, error) {
	text, err := flags.GetString("telegram-proxy")
	if text == "" {
		return nil, err
	}
	proxy, err := url.Parse(text)
	// A sign that ends the host early would make a part of the password the host, which errors name.
	if err != nil || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) || proxy.Hostname() == "" ||
		strings.Trim(proxy.Path, "/") != "" || strings.ContainsAny(text, "?#") {
		return nil, envflag.Usagef("--telegram-proxy takes http://, https:// or socks5://, then [user:password@]host:port; percent-encode any signs in the password")
	}
	return proxy, nil
}

// runBesideServer runs the bridges that have a bot's token until ctx ends. It never fails, since a wrong token must not take the board down.
func runBesideServer(ctx context.Context, tracker *server.Server, bot telegram.Config, team mattermost.Config, log *slog.Logger) {
	var running sync.WaitGroup
	start := func(name string, run func(token string, log *slog.Logger) error) {
		log := log.With("bridge", name)
		if token, err := tracker.BridgeToken(ctx, name); err == nil {
			running.Go(func() { keepRunning(ctx, log, func() error { return run(token, log) }) })
		} else if ctx.Err() == nil {
			log.Error("a bridge cannot start; mend this and restart", "error", err)
		}
	}
	if bot.BotToken != "" {
		start("telegram", func(token string, log *slog.Logger) error {
			bot.URL, bot.Token, bot.Logger = tracker.URL(), token, log
			return telegram.Run(ctx, bot)
		})
	}
	if team.BotToken != "" {
		start("mattermost", func(token string, log *slog.Logger) error {
			team.URL, team.Token, team.Logger = tracker.URL(), token, log
			return mattermost.Run(ctx, team)
		})
	}
	running.Wait()
}

// keepRunning does for a bridge inside the server what a supervisor does for one that runs apart.
func keepRunning(ctx context.Context, log *slog.Logger, run func() error) {
	const pause = 30 * time.Second
	for reported := ""; ctx.Err() == nil; {
		if err := run(); err != nil && err.Error() != reported {
			reported = err.Error()
			log.Error("a bridge has stopped, and will be started again", "error", err, "every", pause)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
