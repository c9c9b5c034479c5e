package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"uix.su/teamboard/runner/internal/sandbox"
)

var xdg = map[string]string{
	".local/share/": "XDG_DATA_HOME", ".local/state/": "XDG_STATE_HOME", ".cache/": "XDG_CACHE_HOME", ".config/": "XDG_CONFIG_HOME",
}

// confine adds the places where the agent program keeps its login and sessions.
func (l *launch) confine(policy sandbox.Policy) error {
	policy.Writable, policy.Readable = slices.Clone(policy.Writable), slices.Clone(policy.Readable)
	// The relay is this program, which may lie in a hidden place.
	self, err := os.Executable()
	if err != nil {
		return err
	}
	policy.Readable = append(policy.Readable, self)
	for _, state := range l.preset.State {
		path := l.underHome(state)
		if strings.HasSuffix(state, "/") {
			if err := os.MkdirAll(path, 0o700); err != nil {
				return err
			}
		}
		policy.Writable = append(policy.Writable, path)
	}
	for _, guarded := range l.preset.Guarded {
		path := l.underHome(guarded)
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = makeEmpty(path, strings.HasSuffix(guarded, "/"))
		} else if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			continue // an agent could have aimed it at a secret, which the rule would then show
		}
		if err != nil {
			return err
		}
		policy.Readable = append(policy.Readable, path)
	}
	l.command.Sandbox = &policy
	return nil
}

func (l *launch) underHome(path string) string {
	for prefix, name := range xdg {
		if rest, ok := strings.CutPrefix(path, prefix); ok && l.command.Getenv(name) != "" {
			return filepath.Join(l.command.Getenv(name), rest)
		}
	}
	return filepath.Join(l.command.Getenv("HOME"), path)
}

func makeEmpty(path string, dir bool) error {
	if dir {
		return os.MkdirAll(path, 0o700)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	var content []byte
	if filepath.Ext(path) == ".json" {
		content = []byte("{}\n")
	}
	return os.WriteFile(path, content, 0o600)
}
