package process

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"uix.su/teamboard/internal/words"
)

// minimal names what every command inherits: enough to find programs, the
// user's own settings and the network, and no token.
var minimal = append([]string{"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR"}, Preferences...)

// Preferences are the inherited variables that a user's shell may set, and a service manager does not.
var Preferences = []string{
	"TZ", "LANG", "LC_ALL", "LC_CTYPE",
	"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
}

// Environment returns this program's values of the variables in pass, and then set.
func Environment(pass []string, set map[string]string) []string {
	var env []string
	for _, name := range pass {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		env = append(env, name+"="+set[name])
	}
	return env
}

// Getenv returns the value that the command will see, as far as this host knows it.
func (c Command) Getenv(name string) string {
	for _, pair := range slices.Backward(c.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	if c.SSH == nil && slices.Contains(minimal, name) {
		return os.Getenv(name)
	}
	return ""
}

// lookPath finds the program as the command's own PATH and directory see it.
// Relative PATH entries are passed over, lest a checkout supply the program.
func lookPath(c Command) (string, error) {
	name := c.Args[0]
	if strings.Contains(name, "/") {
		if !filepath.IsAbs(name) {
			name = filepath.Join(c.Dir, name)
		}
		name, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		return exec.LookPath(name)
	}
	for _, dir := range filepath.SplitList(c.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", words.Error("runner.no_program", "program", name, "cause", exec.ErrNotFound)
}
