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
	// Install and Login are the commands by which a user gets it going. Login needs only what Install brings.
	Install, Login string
	// Keys gives, for each of its ACP sign-in methods that needs no person, the variables of which one must be set.
	Keys map[string][]string
	// Variables are those by which a user commonly gives it a model. The installer offers the ones that are set.
	Variables []string
	// Mode is the session mode in which it asks, if it must be chosen.
	Mode string
	// State lists what it writes under the home directory; a folder ends in a slash.
	State []string
	// Guarded lists what a sandbox makes if it is missing, and keeps read-only:
	// a hook planted among the settings would later run outside.
	Guarded []string
	// ErrorPrefix begins the message by which it reports a failure, if it then ends the turn as if all were well.
	ErrorPrefix string
	// StopsAtDenial says that a denial ends its turn as if the work were done.
	StopsAtDenial bool
	// TotalsTokens says that it reports the tokens of the whole session, and not of a turn.
	TotalsTokens bool

	adjust func(Launch) (Settings, error)
	// examine replaces the rule that a version asks if it offers Mode.
	examine func(Found) (mode string, asks bool)
}

// Found is what a started program says about itself.
type Found struct {
	Name, Version string
	// Modes has the names of its session modes, by their ids.
	Modes map[string]string
}

// Server is an MCP server: either a URL or a command.
type Server struct {
	Name    string
	URL     string
	Headers map[string]string
	Command []string
	Env     map[string]string
	// Tools has its tools' descriptions by their names, if they are known, so that a call of one is recognised under any title.
	Tools map[string]string `json:"-"`
}

// Launch is what a preset may need to know of one start.
type Launch struct {
	// Getenv reads the environment that the user gave the agent.
	Getenv  func(name string) string
	Servers []Server
	// Dir is the checkout.
	Dir, Model string
}

// Settings is what a preset adds to one start.
type Settings struct {
	Args []string
	Env  map[string]string
	// Files lie on the agent's host while it runs.
	Files []File
	// Meta goes into the _meta of the request that opens the session.
	Meta map[string]any
	// HasServers says that the MCP servers are taken care of, and stay out of ACP.
	HasServers bool
	// HasModel says that the model is taken care of, so the session need not offer it.
	HasModel bool
}

// File is an executable file, whose path the program finds in a variable.
type File struct{ Variable, Name, Content string }

// providerKeys are the Variables of a program that works with any provider.
var providerKeys = []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "DEEPSEEK_API_KEY",
	"OPENROUTER_API_KEY", "GROQ_API_KEY", "MISTRAL_API_KEY", "XAI_API_KEY", "OPENCODE_API_KEY"}

var presets = []Preset{opencode, opencode2, claude, codex, gemini, deepseek, qwen, pi, copilot}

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

// AlwaysAsks reports that Asking would accept any version.
func (p Preset) AlwaysAsks() bool { return p.examine == nil && p.Mode == "" }

// Asking reports whether the version that was found can be made to ask, and the mode to choose for that, if any.
func (p Preset) Asking(found Found) (mode string, asks bool) {
	if p.examine != nil {
		return p.examine(found)
	}
	if _, offered := found.Modes[p.Mode]; offered {
		return p.Mode, true
	}
	return "", p.Mode == ""
}
