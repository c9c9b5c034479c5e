package envflag

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

// The exit codes of a program.
const (
	ExitOK      = 0
	ExitFailure = 1
	ExitUsage   = 2
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usagef makes an error that blames the command line or the environment, and exits with ExitUsage.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Execute runs a command tree, prints any error, and returns the exit code.
// Whatever fails before a command's RunE begins is wrong usage. A crash has no exit code: it ends the process by SIGABRT.
func Execute(ctx context.Context, root *cobra.Command) int {
	abortOnCrash()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.InitDefaultCompletionCmd()
	began := false
	watch(root, &began)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return ExitOK
	}
	root.PrintErrf("%s: %v\n", root.Name(), err)
	if _, usage := errors.AsType[usageError](err); began && !usage {
		return ExitFailure
	}
	root.PrintErrf("See '%s --help'.\n", cmd.CommandPath())
	return ExitUsage
}

func watch(cmd *cobra.Command, began *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*began = true
			return run(cmd, args)
		}
	} else if cmd.Run == nil && cmd.HasParent() {
		// Left to itself, cobra answers a mistyped subcommand with help and success.
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unknown command %q for %q", args[0], cmd.CommandPath())
			}
			return cmd.Help()
		}
	}
	for _, child := range cmd.Commands() {
		watch(child, began)
	}
}
