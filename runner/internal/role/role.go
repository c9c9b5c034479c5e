// Package role loads an agent's role: a prompt, what it takes, and its default access.
package role

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"uix.su/teamboard/api"
)

//go:embed *.md
var builtIn embed.FS

// Role is a Markdown prompt, with settings in an optional TOML header between two "+++" lines.
type Role struct {
	// Takes lists work, review or both.
	Takes []api.RunKind `toml:"takes"`
	// RoutedOnly leaves alone what is neither assigned to the agent nor needs a capability.
	RoutedOnly bool `toml:"routed_only"`
	// Capabilities are offered unless the agent's configuration lists its own.
	Capabilities []string `toml:"capabilities"`
	Access       string   `toml:"access"`
	Network      bool     `toml:"network"`
	// MCP names servers from the runner's configuration.
	MCP    []string `toml:"mcp"`
	Prompt string   `toml:"-"`
}

// BuiltIn reports whether name is one of the roles that ship with the runner.
func BuiltIn(name string) bool {
	_, err := builtIn.ReadFile(name + ".md")
	return err == nil
}

// Load returns a built-in role by name, or reads one from a file.
func Load(nameOrPath string) (Role, error) {
	source, err := builtIn.ReadFile(nameOrPath + ".md")
	if err != nil {
		if source, err = os.ReadFile(nameOrPath); err != nil {
			return Role{}, fmt.Errorf("role is not architect, coder, reviewer, researcher or a readable file: %w", err)
		}
	}
	role, err := parse(string(source))
	if err != nil {
		return Role{}, fmt.Errorf("role %s: %w", nameOrPath, err)
	}
	return role, nil
}

func parse(source string) (Role, error) {
	role := Role{Takes: []api.RunKind{api.RunWork}, Access: "read-write"}
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n")
	if rest, ok := strings.CutPrefix(source, "+++\n"); ok {
		header, body, closed := strings.Cut("\n"+rest, "\n+++")
		if !closed {
			return role, errors.New("the header has no closing +++ line")
		}
		err := toml.NewDecoder(strings.NewReader(header)).DisallowUnknownFields().Decode(&role)
		if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
			return role, fmt.Errorf("unknown setting %s", strings.Join(unknown.Errors[0].Key(), "."))
		} else if err != nil {
			return role, err
		}
		source = body
	}
	for _, kind := range role.Takes {
		if kind != api.RunWork && kind != api.RunReview {
			return role, fmt.Errorf("takes may list work and review, not %q", kind)
		}
	}
	if role.Prompt = strings.TrimSpace(source); role.Prompt == "" {
		return role, errors.New("it has no prompt")
	}
	return role, nil
}
