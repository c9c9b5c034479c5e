package runner

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"uix.su/teamboard/runner/internal/role"
)

// Load reads a TOML file, and refuses a setting that it does not know.
// Relative paths in it count from the file's directory.
func Load(file string) (Config, error) {
	file = absolute(".", file)
	source, err := os.ReadFile(file)
	if err != nil {
		return Config{}, err
	}
	return parse(file, source)
}

func parse(file string, source []byte) (Config, error) {
	var config Config
	source = bytes.TrimPrefix(source, []byte("\ufeff"))
	if err := toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(&config); err != nil {
		return config, withLine(file, err)
	}
	config.File = file
	return config, nil
}

// withLine names lines and keys but quotes no source, which may hold a secret.
func withLine(file string, err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var unknown []error
		for _, e := range strict.Errors {
			line, _ := e.Position()
			unknown = append(unknown, fmt.Errorf("%s:%d: unknown setting %s", file, line, strings.Join(e.Key(), ".")))
		}
		return errors.Join(unknown...)
	}
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		if strings.Contains(err.Error(), "[]string") {
			return fmt.Errorf(`%s:%d: this setting is an array, such as ["program", "argument"]`, file, line)
		}
		return fmt.Errorf("%s:%d: %w", file, line, err)
	}
	return fmt.Errorf("%s: %w", file, err)
}

// path resolves a path of the configuration on this host.
func (c Config) path(name string) string {
	if name == "" {
		return ""
	}
	return absolute(filepath.Dir(c.File), name)
}

func (c Config) paths(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = c.path(name)
	}
	return paths
}

func (c Config) role(name string) (role.Role, error) {
	if !role.BuiltIn(name) {
		name = c.path(name)
	}
	return role.Load(name)
}

func absolute(base, name string) string {
	if home, err := os.UserHomeDir(); err == nil && (name == "~" || strings.HasPrefix(name, "~/")) {
		name = home + name[1:]
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(base, name)
	}
	if whole, err := filepath.Abs(name); err == nil {
		return whole
	}
	return name
}
