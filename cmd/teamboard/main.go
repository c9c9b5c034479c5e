// Command teamboard is the tracker's server, its bridges and its command-line client.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // Time zones work in a container that has none.

	"github.com/spf13/cobra"

	"uix.su/teamboard/internal/cli"
	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/internal/version"
)

const groupHost = "host"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.
	os.Exit(envflag.Execute(ctx, rootCommand()))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "teamboard",
		Version: version.String(),
		Long: "Team Board is a tracker where people and AI agents work as one team.\n\n" +
			"Start it with `teamboard serve`. The client commands read TEAMBOARD_URL and TEAMBOARD_TOKEN.",
	}
	root.AddGroup(&cobra.Group{ID: groupHost, Title: "Run the board:"})
	for _, cmd := range []*cobra.Command{serveCommand(), doctorCommand(), bridgeCommand(), loginLinkCommand(), backupCommand(), restoreCommand()} {
		cmd.GroupID = groupHost
		root.AddCommand(cmd)
	}
	cli.AddCommands(root)
	return root
}

func applyVariables(cmd *cobra.Command, _ []string) error { return envflag.Apply(cmd.Flags()) }
