package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"uix.su/teamboard/server"
)

func loginLinkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "login-link [NAME]", Short: "On the server's host, print a one-time sign-in link for the owner or another person",
		Args: cobra.MaximumNArgs(1), PreRunE: applyVariables,
	}
	var config server.Config
	store := storageFlags(cmd.Flags(), &config)
	cmd.Flags().Var(origin(&config.PublicURL), "public-url", "The `URL` that people open (default the one that the server last had)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return store.visit(cmd.Context(), func(ctx context.Context) error {
			// Opening the board would migrate it, with no backup and perhaps under the earlier release's server.
			if pending, err := pendingUpgrade(ctx, config.DatabaseURL); err != nil {
				return err
			} else if pending != nil {
				return errors.New("this board has not been upgraded yet; start this release's `teamboard serve` first, then ask for the link")
			}
			remembered, _ := os.ReadFile(publicURLFile(config.DataDir))
			publicURL := cmp.Or(config.PublicURL, string(remembered), "http://"+server.DefaultListen)
			link, err := server.LoginLink(ctx, config.DatabaseURL, publicURL, cmp.Or(args...))
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), link)
			}
			return err
		})
	}
	return cmd
}
