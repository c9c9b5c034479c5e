// Command demo starts a throw-away board with a sample repository and a team
// of scripted agents. They need no model and no key, and work through the real
// runner, ACP, MCP and git.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/internal/envflag"
)

func main() {
	scripted.Main(scripts)
	var o options
	command := &cobra.Command{
		Use:   "demo",
		Short: "Try Team Board with a team of scripted agents; nothing is kept",
		Args:  cobra.NoArgs,
		RunE:  func(c *cobra.Command, _ []string) error { return run(c.Context(), o, c.OutOrStdout()) },
	}
	command.Flags().StringVar(&o.listen, "listen", "127.0.0.1:0", "the address to serve on; port 0 picks a free one")
	command.Flags().StringVar(&o.screenshots, "screenshots", "", "take the README's screenshots into this folder, and exit")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := envflag.Execute(ctx, command)
	stop()
	os.Exit(code)
}

type options struct{ listen, screenshots string }

func run(ctx context.Context, o options, out io.Writer) error {
	err := withBoard(ctx, o.listen, func(ctx context.Context, b *board) error {
		link, err := b.signInLink(ctx)
		if err != nil {
			return err
		}
		if o.screenshots == "" {
			_, _ = fmt.Fprintf(out, "The demo is running. Its agents are scripted, and their costs are made up.\n\n"+
				"Sign in: %s\n\nCtrl-C stops it and removes everything.\n", link)
		}
		if err := b.playStory(ctx); err != nil {
			return err
		}
		if o.screenshots != "" {
			return takeScreenshots(ctx, link, o.screenshots)
		}
		<-ctx.Done()
		return nil
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
