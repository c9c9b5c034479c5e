package main

import (
	"os"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/runner"
)

func installCommand(options *options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "install [flags] [-- AGENT COMMAND]", Short: "Add an agent to this user's runner, and keep it going under systemd or launchd", Args: afterDash,
		Long: "Add an agent to this user's runner, and keep it going under systemd or launchd.\n\n" +
			"The agent's token comes from TEAMBOARD_TOKEN, and the flags describe it. Without --preset, the agent programs on PATH are offered.\n" +
			"It tries the token and the program first, and then adds to ~/.config/teamboard/runner.toml, or to the file in --config.",
	}
	copyTo := cmd.Flags().String("copy-to", "", "copy this program into a `directory`, and run it from there")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := envflag.Apply(cmd.Flags()); err != nil {
			return err
		}
		if options.pidFile != "" {
			return envflag.Usagef("install chooses the pid file itself; run it with no --pid-file")
		}
		in := runner.Installation{File: options.file, URL: options.url, WorkDir: options.workDir, Agent: options.flagged(args),
			CopyTo: *copyTo, Out: cmd.OutOrStdout()}
		if isatty.IsTerminal(os.Stdin.Fd()) {
			in.In = os.Stdin
		}
		return runner.Install(cmd.Context(), in)
	}
	return cmd
}
