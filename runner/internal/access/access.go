// Package access answers an agent's permission requests. It is discipline
// for an agent that asks, not isolation from one that does not.
package access

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Mode is what an agent may do without asking a person.
type Mode string

// The modes. Execute and ReadWrite each add one thing to ReadOnly, and All has both.
const (
	ReadOnly  Mode = "read-only"
	Execute   Mode = "execute"
	ReadWrite Mode = "read-write"
	All       Mode = "all"
)

// ParseMode checks the name of a mode.
func ParseMode(name string) (Mode, error) {
	if !slices.Contains([]Mode{ReadOnly, Execute, ReadWrite, All}, Mode(name)) {
		return "", fmt.Errorf("access %q is not one of read-only, execute, read-write, all", name)
	}
	return Mode(name), nil
}

// Covers reports whether m permits all that other does.
func (m Mode) Covers(other Mode) bool { return m == All || m == other || other == ReadOnly }

// Decision is the answer to a request.
type Decision string

// The decisions. Ask leaves the request to a person.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Policy decides one run's requests.
type Policy struct {
	Mode Mode
	// Max bounds both Mode and what a person may grant. Empty means All.
	Max Mode
	// Network allows the agent's own fetch and search tools.
	Network bool
	// ReadGit, if set, allows the commands of git that only read, and cd.
	ReadGit *Shell
	// Allow and Deny are command patterns, in which * stands for any text. Deny wins.
	Allow, Deny []string
	// Dir is the checkout, and Temp the run's temporary directory. Files outside them need the mode All.
	Dir, Temp string
	// Siblings holds other projects' code, which every mode may read and none may edit.
	Siblings string
	// Servers names the configured MCP servers, whose tools are allowed as the tracker's are.
	Servers []string
}

// Decide answers a request.
func (p Policy) Decide(r Request) Decision {
	switch {
	case denied(p.Deny, r.Command):
		return Deny
	case r.Kind == KindEdit && slices.ContainsFunc(r.Paths, func(path string) bool { return p.within(p.Siblings, path) }):
		return Deny
	case r.Server == "tracker" || r.Server != "" && slices.Contains(p.Servers, r.Server):
		return Allow
	case r.Kind == KindFetch && p.Network:
		return Allow
	case r.Kind == KindFetch:
		return Deny
	case r.Kind == KindExecute && allowed(p.Allow, r.Command):
		return Allow
	case r.Kind == KindExecute && p.ReadGit != nil && p.ReadGit.follow(p.Dir, func(at folders) bool { return p.readsGit(at, r.Command) }):
		return Allow
	}
	needed := p.needs(r)
	switch {
	case p.Max != "" && !p.Max.Covers(needed):
		return Deny
	case p.Mode.Covers(needed):
		return Allow
	default:
		return Ask
	}
}

func (p Policy) needs(r Request) Mode {
	switch {
	case r.Kind == KindExecute:
		return Execute
	case slices.ContainsFunc(r.Paths, p.outside):
		return All
	case r.Kind == KindRead:
		return ReadOnly
	case r.Kind == KindEdit && len(r.Paths) > 0 && !slices.ContainsFunc(r.Paths, p.inGitDir):
		return ReadWrite
	default:
		return All
	}
}

func (p Policy) outside(path string) bool {
	return !p.within(p.Dir, path) && !p.within(p.Temp, path) && !p.within(p.Siblings, path)
}

func (p Policy) within(dir, path string) bool {
	if dir == "" || strings.HasPrefix(path, "~") {
		return false
	}
	dir = followLinks(dir)
	rel, err := filepath.Rel(dir, followLinks(p.absolute(path)))
	return err == nil && dir != anywhere && filepath.IsLocal(rel)
}

// inGitDir finds an edit that would become a command, as a hook or a setting.
func (p Policy) inGitDir(path string) bool {
	reached := strings.TrimPrefix(followLinks(p.absolute(path)), followLinks(p.Dir)+"/")
	return slices.Contains(strings.Split(strings.ToLower(path+"/"+reached), "/"), ".git")
}

func (p Policy) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return p.Dir + "/" + path
}
