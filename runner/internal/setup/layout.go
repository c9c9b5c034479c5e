// Package setup holds what `teamboard-runner install` keeps on a machine, and the questions that it asks.
package setup

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"uix.su/teamboard/internal/shellword"
	"uix.su/teamboard/runner/internal/service"
)

// Layout names the files of one installed runner. Those with secrets lie beside its configuration.
type Layout struct {
	service.Service
	Config, Env string
	// Suffix tells this runner from the user's usual one, for which it is empty.
	Suffix string
	stem   string
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// NewLayout starts from the absolute path of a configuration, or from none for the usual one.
func NewLayout(config string) (Layout, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Layout{}, err
	}
	l := Layout{Config: config}
	l.Home = filepath.Clean(home)
	l.ConfigHome, l.StateHome = xdg("XDG_CONFIG_HOME", home, ".config"), xdg("XDG_STATE_HOME", home, ".local/state")
	usual := filepath.Join(l.ConfigHome, "teamboard", "runner.toml")
	if config == "" {
		l.Config = usual
	}
	if l.stem = strings.TrimSuffix(l.Config, ".toml"); l.Config != usual {
		sum := sha256.Sum256([]byte(l.Config))
		l.Suffix = fmt.Sprintf("-%s-%x", notInName.ReplaceAllString(filepath.Base(l.stem), "_"), sum[:3])
	}
	l.Name, l.Env, l.Script, l.PIDFile = "teamboard-runner"+l.Suffix, EnvFile(l.Config), l.stem+"-start.sh", l.stem+".pid"
	return l, nil
}

// EnvFile is where the variables of a configuration are kept.
func EnvFile(config string) string { return strings.TrimSuffix(config, ".toml") + ".env" }

func xdg(variable, home, otherwise string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(home, otherwise)
}

// TokenFile is where a new agent's token goes.
func (l Layout) TokenFile(agent string) string { return l.stem + "." + agent + ".token" }

// StartScript is the one way in which every manager starts the runner, so its environment has one home and one syntax.
func (l Layout) StartScript(program string) string {
	return fmt.Sprintf(`#!/bin/sh
# %s, which may write it again. Keep your own variables in the file that it reads.
# It starts the runner. With "doctor" or "sweep" after it, it runs that with the same settings.
set -a
. %s
exec %s --config %s --pid-file %s "$@"
`, service.Mark, shellword.Quote(l.Env), shellword.Quote(program), shellword.Quote(l.Config), shellword.Quote(l.PIDFile))
}
