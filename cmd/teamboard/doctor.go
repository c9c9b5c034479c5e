package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/checkup"
	"uix.su/teamboard/server"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "On the server's host, check the board and say what to mend", Args: cobra.NoArgs,
		Long: "Check the database, storage, public URL, proxy, forges, bridges, last backup and runners, and say what to mend.\n\n" +
			"Run it as the server's user, with the flags and variables of `serve`. The server may be running or stopped.\n" +
			"It changes nothing in the board, and exits with 1 if a check fails.",
	}
	s := serveFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		service := ownUnit(cmd.Context())
		if err := cmp.Or(service.lendVariables(), applyVariables(cmd, nil)); err != nil {
			return err
		}
		slog.SetDefault(s.newLogger(cmd.ErrOrStderr()))
		if err := s.resolve(); err != nil {
			return err
		}
		// The server's own mirrors are its alone to write.
		mirrors, err := os.MkdirTemp("", "teamboard-doctor-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(mirrors) }()
		if s.config.Forges, err = s.forges.open(mirrors); err != nil {
			return err
		}
		s.config.Forges[api.ForgeGit] = confinedGit{s.config.Forges[api.ForgeGit], service}
		remembered, _ := os.ReadFile(publicURLFile(s.config.DataDir))
		s.config.PublicURL = cmp.Or(s.config.PublicURL, string(remembered))

		options, examined := s.doctorOptions(), false
		examine := func(ctx context.Context) error {
			examined = true
			err := server.Doctor(ctx, s.config, options, cmd.OutOrStdout())
			failed, finished := errors.AsType[checkup.Failures](err)
			if err != nil && !finished {
				return err
			}
			report := checkup.New(cmd.OutOrStdout(), options.Secrets)
			report.Add(failed)
			s.checkFolders(report, service)
			return report.Err()
		}
		if err = s.store.visit(cmd.Context(), examine); examined {
			return err
		}
		options.NoDatabase = err
		return examine(cmd.Context())
	}
	return cmd
}

func (s *serveSettings) doctorOptions() (options server.DoctorOptions) {
	options.Secrets = []string{s.forges.gitea.Token, s.forges.github.Token, s.bot.BotToken, s.team.BotToken}
	if s.bot.Proxy != nil {
		password, _ := s.bot.Proxy.User.Password()
		options.Secrets = append(options.Secrets, password)
	}
	if s.bot.BotToken != "" {
		options.Bridges = append(options.Bridges, "telegram")
	}
	if s.team.BotToken != "" {
		options.Bridges = append(options.Bridges, "mattermost")
	}
	return options
}
