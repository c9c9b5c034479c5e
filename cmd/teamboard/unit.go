package main

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// unit holds the properties of teamboard.service. The doctor runs outside that service, so it has neither
// its variables nor its limits, and must ask systemd for them. A nil unit has none.
type unit map[string][]string

var (
	unitWord   = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|(\S+)`)
	unitEscape = regexp.MustCompile(`\\(.)`)
)

// ownUnit returns nil unless systemd runs the tracker as this user.
func ownUnit(ctx context.Context) unit {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	shown, err := exec.CommandContext(ctx, "systemctl", "show", "teamboard.service",
		"--property=User,Environment,StateDirectory,ProtectSystem,ProtectHome,PrivateTmp,ReadWritePaths,BindPaths,BindReadOnlyPaths").Output()
	me, unknown := user.Current()
	if u := parseUnit(string(shown)); cmp.Or(err, unknown) == nil && (u.is("User", me.Username) || u.is("User", me.Uid)) {
		return u
	}
	return nil
}

func parseUnit(shown string) unit {
	u := unit{}
	for line := range strings.Lines(shown) {
		name, value, _ := strings.Cut(line, "=")
		for _, word := range unitWord.FindAllStringSubmatch(value, -1) {
			u[name] = append(u[name], unitEscape.ReplaceAllString(word[1], "$1")+word[2])
		}
	}
	return u
}

func (u unit) is(property string, values ...string) bool {
	return len(u[property]) == 1 && slices.Contains(values, u[property][0])
}

// lendVariables sets those of the unit's own that are unset. As in the service, the settings' file wins over them.
func (u unit) lendVariables() error {
	for _, pair := range u["Environment"] {
		name, value, _ := strings.Cut(pair, "=")
		setting := strings.TrimSuffix(name, "_FILE")
		if strings.HasPrefix(name, "TEAMBOARD_") && os.Getenv(setting)+os.Getenv(setting+"_FILE") == "" {
			if err := os.Setenv(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

var homes = []string{"/home", "/root", "/run/user"}

// hides says what to do if the service cannot see a folder, and is otherwise empty.
func (u unit) hides(path string) (remedy string) {
	const elsewhere = " Use a folder elsewhere, such as under /srv. If the server is to write there, add it to the unit's ReadWritePaths= with `sudo systemctl edit teamboard`."
	switch bound := u.covers(path, "BindPaths", "BindReadOnlyPaths"); {
	case within(path, homes...) && (u.is("ProtectHome", "yes") || u.is("ProtectHome", "tmpfs") && !bound):
		return "The systemd unit hides " + path + " from the server, by ProtectHome=." + elsewhere
	case within(path, "/tmp", "/var/tmp") && u.is("PrivateTmp", "yes", "disconnected") && !bound:
		return "The systemd unit hides " + path + " from the server, by PrivateTmp=." + elsewhere
	}
	return ""
}

// shuts says what to do if the service cannot write in a folder, and is otherwise empty.
func (u unit) shuts(path string) (remedy string) {
	if remedy := u.hides(path); remedy != "" || u.covers(path, "ReadWritePaths", "BindPaths") {
		return remedy
	}
	for _, name := range u["StateDirectory"] {
		if within(path, filepath.Join("/var/lib", name)) {
			return ""
		}
	}
	if u.is("ProtectSystem", "strict") && !within(path, homes...) || u.is("ProtectHome", "read-only") && within(path, homes...) {
		return "The systemd unit keeps the server from writing in " + path + ". " + allowWriting(path)
	}
	return ""
}

func allowWriting(path string) string {
	return "Run `sudo systemctl edit teamboard`, add ReadWritePaths=" + path + " under [Service], and restart the server."
}

// covers reports whether one of these lists has a folder that holds the path. A bind is source:destination:options.
func (u unit) covers(path string, properties ...string) bool {
	for _, property := range properties {
		for _, entry := range u[property] {
			if parts := strings.Split(entry, ":"); strings.HasPrefix(property, "Bind") && len(parts) > 1 {
				entry = parts[1]
			}
			if within(path, strings.TrimLeft(entry, "-+")) {
				return true
			}
		}
	}
	return false
}

func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		rest, err := filepath.Rel(realPath(folder), realPath(path))
		return err == nil && filepath.IsLocal(rest)
	})
}

// realPath follows links, as mounts do, in as much of the path as exists.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if above := filepath.Dir(path); above != path {
		return filepath.Join(realPath(above), filepath.Base(path))
	}
	return path
}
