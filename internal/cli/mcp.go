package cli

import (
	"github.com/spf13/cobra"

	"uix.su/teamboard/api/client"
	"uix.su/teamboard/mcp"
)

func mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Serve the agent tools over standard input and output", Args: cobra.NoArgs,
		RunE: connected(func(cmd *cobra.Command, c *client.Client, _ []string) error {
			client.WithLanguage("")(c) // A model reads the refusals, whatever the locale.
			ctx := cmd.Context()
			session, err := mcp.Identify(ctx, c)
			if err != nil {
				return err
			}
			tools := mcp.New(mcp.Options{Trailer: mcp.Unread, Instructions: mcp.Rules()})
			if err := tools.ServeStdio(ctx, session, cmd.InOrStdin(), cmd.OutOrStdout()); ctx.Err() == nil {
				return err
			}
			return nil
		}),
	}
}
