// Package preset knows how to start each agent program so that it asks before
// acting and sees the tracker's tools. A preset adds to the user's own
// settings for one process, and changes none of their files.
package preset

import (
	"fmt"
	"strings"
)

// Preset describes one agent program.
type Preset struct {
	Name    string
	Command []string
	// Install and Login are the commands by which a user gets it going.
	Install, Login string
	// Mode is the session mode in which it asks, if it must be chosen.
	Mode string
	// State lists what it writes under the home directory; a folder ends in a slash.
	State []string
	// Guarded lists what a sandbox makes if it is missing, and keeps read-only:
	// a hook planted among the settings would later run outside.
	Guarded []string

	adjust func(Launch) (Settings, error)
}

// Server is an MCP server: either a URL or a command.
type Server struct {
	Name    string
	URL     string
	Headers map[string]string
	Command []string
	Env     map[string]string
}

// Launch is what a preset may need to know of one start.
type Launch struct {
	// Getenv reads the environment that the user gave the agent.
	Getenv  func(name string) string
	Servers []Server
}

// Settings is what a preset adds to one start.
type Settings struct {
	Args []string
	Env  map[string]string
	// Meta goes into the _meta of the request that opens the session.
	Meta map[string]any
	// HasServers says that the MCP servers are taken care of, and stay out of ACP.
	HasServers bool
}

var presets = []Preset{opencode, opencode2, claude, codex, gemini, deepseek}

// Names lists the presets.
func Names() []string {
	names := make([]string, len(presets))
	for i, p := range presets {
		names[i] = p.Name
	}
	return names
}

// Lookup finds a preset.
func Lookup(name string) (Preset, error) {
	for _, p := range presets {
		if p.Name == name {
			return p, nil
		}
	}
	return Preset{}, fmt.Errorf("preset %q is not one of %s", name, strings.Join(Names(), ", "))
}

// Settings returns the additions for one start. The zero Preset adds nothing.
func (p Preset) Settings(l Launch) (Settings, error) {
	if p.adjust == nil {
		return Settings{}, nil
	}
	return p.adjust(l)
}
