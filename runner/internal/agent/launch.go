package agent

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"net"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/preset"
	"uix.su/teamboard/runner/internal/process"
)

// launch is a Config with its preset applied.
type launch struct {
	preset   preset.Preset
	settings preset.Settings
	command  process.Command
	// servers have their addresses as the agent's host sees them.
	servers []Server
}

func prepare(c Config) (*launch, error) {
	l := &launch{servers: slices.Clone(c.Servers), command: process.Command{Args: c.Command, Dir: c.Dir, Env: c.Env, SSH: c.SSH}}
	var err error
	if c.Preset != "" {
		if l.preset, err = preset.Lookup(c.Preset); err != nil {
			return nil, err
		}
	}
	if len(c.Command) == 0 {
		l.command.Args = l.preset.Command
	}
	if c.SSH != nil {
		l.forwardServers()
	}
	if l.settings, err = l.preset.Settings(preset.Launch{Getenv: l.command.Getenv, Servers: l.servers, Dir: c.Dir, Model: c.Model}); err != nil {
		return nil, err
	}
	l.command.Args = slices.Concat(l.command.Args, l.settings.Args)
	l.command.Env = slices.Concat(c.Env, process.Environment(nil, l.settings.Env))
	l.carry(l.settings.Files)
	if c.Sandbox != nil {
		err = l.confine(*c.Sandbox)
	}
	return l, err
}

// forwardServers carries the servers on this host's loopback over to the SSH host's.
func (l *launch) forwardServers() {
	for i, server := range l.servers {
		u, err := url.Parse(server.URL)
		if err != nil || u.Scheme != "http" || u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback() {
			continue
		}
		port := 20000 + rand.IntN(12000) // below the ports that the kernel hands out
		l.command.Forwards = append(l.command.Forwards,
			process.Forward{Remote: port, Local: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))})
		u.Host = "127.0.0.1:" + strconv.Itoa(port)
		l.servers[i].URL = u.String()
	}
}

// zone is where the agent's clock stands, as far as the runner can know.
func (l *launch) zone() *time.Location {
	if name := l.command.Getenv("TZ"); name != "" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	return time.Local
}

func portTaken(err error) bool { return strings.Contains(err.Error(), "remote port forwarding failed") }

func (l *launch) explain(err error) error {
	if l.preset.Install == "" {
		return err
	}
	// 127 is how a shell says the same, over SSH or around a preset's files.
	if errors.Is(err, exec.ErrNotFound) && strings.HasPrefix(err.Error(), l.preset.Command[0]+":") || strings.Contains(err.Error(), "(exit status 127)") {
		return words.Error("runner.install", "cause", err, "command", l.preset.Install)
	}
	return err
}
