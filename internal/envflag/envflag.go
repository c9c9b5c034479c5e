// Package envflag holds what the programs' command lines share: flags that are
// also environment variables, secrets that never are flags, and exit codes.
package envflag

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// Name returns the variable of a flag: TEAMBOARD_PUBLIC_URL for public-url.
func Name(flag string) string {
	return "TEAMBOARD_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Apply sets each flag that the command line left out from its variable, or
// from the file that <variable>_FILE names. An empty variable counts as absent.
func Apply(flags *pflag.FlagSet) error {
	var problems []error
	flags.VisitAll(func(flag *pflag.Flag) {
		// TEAMBOARD_VERSION commonly names an image's tag.
		if flag.Changed || flag.Name == "help" || flag.Name == "version" {
			return
		}
		value, err := Secret(Name(flag.Name))
		if err == nil && value != "" {
			if err = flags.Set(flag.Name, value); err != nil {
				err = Usagef("%s: %w", Name(flag.Name), err)
			}
		}
		problems = append(problems, err)
	})
	return errors.Join(problems...)
}

// Secret returns a variable's value, or the content of the file that
// <variable>_FILE names, without surrounding space. It is empty if neither is set.
func Secret(variable string) (string, error) {
	value, path := os.Getenv(variable), os.Getenv(variable+"_FILE")
	if path == "" {
		return strings.TrimSpace(value), nil
	}
	if value != "" {
		return "", Usagef("set %s or %s_FILE, not both", variable, variable)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s_FILE: %w", variable, err)
	}
	return strings.TrimSpace(string(content)), nil
}
