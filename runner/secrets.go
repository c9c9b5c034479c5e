package runner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/runner/internal/setup"
)

func (c Config) token(a Agent) (string, error) {
	switch {
	case a.Token != "":
		return a.Token, nil
	case a.TokenFile != "":
		content, err := os.ReadFile(c.path(a.TokenFile))
		if token := strings.TrimSpace(string(content)); err != nil || token != "" {
			return token, err
		}
		return "", errors.New("its token_file is empty")
	}
	return requiredSecret(cmp.Or(a.TokenEnv, defaultTokenEnv), "the token that the board showed when the agent was added")
}

// requiredSecret reads a secret from a variable, if one is named.
func requiredSecret(variable, what string) (string, error) {
	if variable == "" {
		return "", nil
	}
	value, err := envflag.Secret(variable)
	if err == nil && value == "" {
		err = fmt.Errorf("set %s to %s", variable, what)
	}
	return value, err
}

var secretName = regexp.MustCompile(`(?i)(key|token|secret|password|passwd|credentials?)$`)

// secrets lists every value of the configuration that must stay out of the tracker and the repositories.
func (c Config) secrets() []string {
	var values []string
	add := func(names []string, set map[string]string) {
		for _, name := range names {
			value, _ := envflag.Secret(name) // an unreadable one is passed to nothing
			// A directory such as GOPATH is no secret, and masking it would garble every path.
			if _, err := os.Stat(value); err != nil || !filepath.IsAbs(value) {
				values = append(values, value)
			}
		}
		for name, value := range set {
			if secretName.MatchString(name) {
				values = append(values, value)
			}
		}
	}
	add(c.credentialNames(), nil)
	// Every process gets these, with any password in them.
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		if proxy, err := url.Parse(os.Getenv(name)); err == nil {
			password, _ := proxy.User.Password()
			values = append(values, password)
		}
	}
	for _, agent := range c.Agents {
		token, _ := c.token(agent) // as above
		values = append(values, token)
		add(agent.PassEnv, agent.Env)
	}
	for _, server := range c.MCP {
		add(append([]string{server.TokenEnv}, server.PassEnv...), server.Env)
	}
	commands := slices.Collect(maps.Values(c.Commands))
	for _, project := range c.Projects {
		commands = slices.AppendSeq(commands, maps.Values(project.Commands))
	}
	for _, command := range commands {
		add(command.PassEnv, command.Env)
	}
	return values
}

// secretLog remembers the secrets of every configuration so far, since a run or a checkout may hold one that a reload has dropped.
type secretLog struct {
	mu     sync.Mutex
	config Config
	seen   []string
}

func (s *secretLog) follow(config Config) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config = config
	s.note()
}

func (s *secretLog) all() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.note() // a token in a file may have been replaced
	return slices.Clone(s.seen)
}

func (s *secretLog) note() {
	s.seen = slices.Compact(slices.Sorted(slices.Values(append(s.config.secrets(), s.seen...))))
}

// privatePaths lists the paths that no sandbox may see.
func (c Config) privatePaths() []string {
	paths := []string{c.workDir()}
	if c.File != "" {
		paths = append(paths, c.File, setup.EnvFile(c.File))
	}
	for _, name := range c.credentialNames() {
		if file := os.Getenv(name + "_FILE"); file != "" {
			paths = append(paths, absolute(".", file))
		}
	}
	for _, agent := range c.Agents {
		paths = append(paths, c.path(agent.TokenFile))
		if agent.SSH != nil {
			paths = append(paths, c.path(agent.SSH.IdentityFile))
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func (c Config) workDir() string { return c.path(cmp.Or(c.WorkDir, DefaultWorkDir)) }
