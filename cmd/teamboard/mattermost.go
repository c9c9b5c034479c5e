package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"uix.su/teamboard/bridges/mattermost"
	"uix.su/teamboard/internal/cli"
	"uix.su/teamboard/internal/envflag"
)

func mattermostCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mattermost", Short: "Run the Mattermost bridge apart from the server", Args: cobra.NoArgs,
		Long: "Run the Mattermost bridge apart from the server. It reads TEAMBOARD_URL, TEAMBOARD_TOKEN (a bridge\n" +
			"member's) and TEAMBOARD_MATTERMOST_TOKEN (the bot's). Given the bot's token, `serve` runs the bridge itself.",
		PreRunE: applyVariables,
	}
	team, newLogger := mattermostFlags(cmd.Flags()), logFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := resolveMattermost(team, true); err != nil {
			return err
		}
		if team.URL, team.Token, err = cli.Address(); err != nil {
			return err
		}
		team.Logger = newLogger(cmd.ErrOrStderr())
		return mattermost.Run(cmd.Context(), *team)
	}
	return cmd
}

func mattermostFlags(flags *pflag.FlagSet) *mattermost.Config {
	var team mattermost.Config
	flags.StringVar(&team.ServerURL, "mattermost-url", "", "The `URL` of a Mattermost server, with TEAMBOARD_MATTERMOST_TOKEN")
	return &team
}

// resolveMattermost completes the settings once the flags are parsed. Unless they are required, all of them may be missing.
func resolveMattermost(team *mattermost.Config, required bool) (err error) {
	if team.BotToken, err = envflag.Secret("TEAMBOARD_MATTERMOST_TOKEN"); err != nil {
		return err
	}
	if err := team.Validate(); err != nil && (required || team.BotToken != "" || team.ServerURL != "") {
		return envflag.Usagef("%w", err)
	}
	return nil
}
