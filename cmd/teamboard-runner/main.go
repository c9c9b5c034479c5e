// Command teamboard-runner connects ACP agents to a Team Board server.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/internal/version"
	"uix.su/teamboard/runner"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal saves the work; a second ends the program at once.
	context.AfterFunc(ctx, stop)
	os.Exit(envflag.Execute(ctx, newCommand()))
}

func newCommand() *cobra.Command {
	var options options
	with := func(do func(*cobra.Command, runner.Config) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			if err := envflag.Apply(cmd.Root().PersistentFlags()); err != nil {
				return err
			}
			if cmd.Name() == "sweep" && options.file == "" {
				args = []string{"true"} // it starts no agent, so none need be named
			}
			config, err := options.config(args)
			if err != nil {
				return envflag.Usagef("%w", err)
			}
			// With no file to reload, a hang-up stops the program. Listening for it would undo nohup.
			if (cmd.HasParent() || options.file == "") && !signal.Ignored(syscall.SIGHUP) {
				ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
				defer stop()
				cmd.SetContext(ctx)
			}
			config.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			return do(cmd, config)
		}
	}
	root := &cobra.Command{
		Use:   "teamboard-runner [flags] [-- AGENT COMMAND]",
		Short: "Give a Team Board server's tasks to ACP agents",
		Long: "Give a Team Board server's tasks to ACP agents.\n\nThe agent's token comes from TEAMBOARD_TOKEN, or from the file that TEAMBOARD_TOKEN_FILE names.\n" +
			"Each flag is also a variable: --work-dir is TEAMBOARD_WORK_DIR.\nWith --config, SIGHUP reloads the file and interrupts no run.",
		Example: "  teamboard-runner install\n  teamboard-runner --preset claude --role coder\n  teamboard-runner --role reviewer -- my-agent --acp\n  teamboard-runner --config runner.toml",
		Version: version.String(),
		Args:    afterDash,
		RunE:    with(func(cmd *cobra.Command, config runner.Config) error { return work(cmd.Context(), config, &options) }),
	}
	options.bind(root.PersistentFlags())

	var remove bool
	sweep := &cobra.Command{
		Use: "sweep", Short: "Show which checkouts can go; dirty or unpushed work always stays", Args: afterDash,
		RunE: with(func(cmd *cobra.Command, config runner.Config) error {
			return runner.Sweep(cmd.Context(), config, remove, cmd.OutOrStdout())
		}),
	}
	sweep.Flags().BoolVar(&remove, "remove", false, "remove them")
	root.AddCommand(installCommand(&options), sweep, &cobra.Command{
		Use: "doctor", Short: "Check the tracker, token, git access, agent and sandbox, with no model call", Args: afterDash,
		RunE: with(func(cmd *cobra.Command, config runner.Config) error {
			return runner.Doctor(cmd.Context(), config, cmd.OutOrStdout())
		}),
	})
	return root
}

// work runs the agents, and reads their file again at each hang-up.
func work(ctx context.Context, config runner.Config, options *options) error {
	hangUps := make(chan os.Signal, 1)
	if options.file != "" {
		signal.Notify(hangUps, syscall.SIGHUP)
		defer signal.Stop(hangUps)
	}
	return runner.RunReloading(ctx, config, hangUps, func() (runner.Config, error) {
		next, err := options.config(nil)
		next.Logger = config.Logger
		return next, err
	})
}

// afterDash keeps a mistyped subcommand from being run as an agent.
func afterDash(cmd *cobra.Command, args []string) error {
	if cmd.ArgsLenAtDash() == 0 {
		return nil
	}
	return cobra.NoArgs(cmd, args)
}
