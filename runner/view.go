package runner

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/access"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/conversation"
	"uix.su/teamboard/runner/internal/doctor"
	"uix.su/teamboard/runner/internal/executor"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/loop"
	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/role"
	"uix.su/teamboard/runner/internal/sandbox"
)

// agentView is the configuration as one agent sees it. It holds no state: each method
// gives an internal package its settings, with defaults, role and paths resolved.
type agentView struct {
	config Config
	name   string
	agent  Agent
	role   role.Role
	log    *slog.Logger
	// secrets lists what to mask and never to push.
	secrets func() []string
}

// views validates the configuration, and returns its agents by name.
func (c Config) views() ([]agentView, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	var views []agentView
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		p := agentView{config: c, name: name, agent: c.Agents[name], secrets: c.secrets, log: cmp.Or(c.Logger, slog.Default()).With("agent", name)}
		var err error
		if p.role, err = c.role(cmp.Or(p.agent.Role, DefaultRole)); err != nil {
			return nil, p.named(err)
		}
		views = append(views, p)
	}
	return views, nil
}

// named says which agent an error is about.
func (p agentView) named(err error) error { return named(p.name, err) }

func named(agent string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("agent %s: %w", agent, err)
}

// newClient is for whatever only looks: the doctor, a sweep, or the trial of a reloaded token. Work goes through connect.
func (p agentView) newClient() (*client.Client, error) {
	token, err := p.config.token(p.agent)
	if err != nil {
		return nil, err
	}
	return trialClient(cmp.Or(p.config.URL, DefaultURL), token), nil
}

func (p agentView) host() host.Host {
	c, a := p.config, p.agent
	h := host.Host{WorkDir: c.workDir(), Env: a.Env, Secrets: p.secrets,
		GitToken: func() (string, error) { return requiredSecret(a.GitTokenEnv, "a token for the git server") }}
	if a.Sandbox {
		h.Sandbox = &sandbox.Policy{Writable: c.paths(a.SandboxWrite), Readable: c.paths(a.SandboxRead),
			Hidden: append(c.privatePaths(), c.paths(a.SandboxHide)...)}
	}
	if a.SSH != nil {
		h.SSH, h.RemoteWorkDir = a.SSH.transport(), cmp.Or(a.SSH.WorkDir, DefaultWorkDir)
		h.SSH.IdentityFile = c.path(h.SSH.IdentityFile)
	}
	return h
}

// program is nil for an agent with no model.
func (p agentView) program() *host.Program {
	a := p.agent
	if !a.hasModel() {
		return nil
	}
	command := slices.Clone(a.Command)
	// A relative program counts from the configuration's directory, lest a checkout supply it.
	if len(command) > 0 && a.SSH == nil && strings.Contains(command[0], "/") {
		command[0] = p.config.path(command[0])
	}
	return &host.Program{Host: p.host(), Preset: a.Preset, Command: command, Model: a.Model, Mode: a.Mode, Reasoning: a.Reasoning,
		PassEnv: a.PassEnv, Servers: p.servers, MayActUnasked: access.Mode(cmp.Or(a.Access, p.role.Access)) == access.All}
}

func (p agentView) serverNames() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.role.MCP, p.agent.MCP))))
}

func (p agentView) servers() ([]agent.Server, error) {
	var servers []agent.Server
	for _, name := range p.serverNames() {
		configured := p.config.MCP[name]
		server := agent.Server{Name: name, URL: configured.URL, Command: configured.Command, Env: map[string]string{}}
		token, err := requiredSecret(configured.TokenEnv, "the token of the MCP server "+name)
		if err != nil {
			return nil, err
		} else if token != "" {
			server.Headers = agent.Bearer(token)
		}
		for _, pair := range process.Environment(configured.PassEnv, configured.Env) {
			variable, value, _ := strings.Cut(pair, "=")
			server.Env[variable] = value
		}
		servers = append(servers, server)
	}
	return servers, nil
}

func (p agentView) conversation() conversation.Settings {
	a := p.agent
	return conversation.Settings{
		Program: p.program(), RolePrompt: p.role.Prompt,
		Policy: access.Policy{Mode: access.Mode(cmp.Or(a.Access, p.role.Access)), Max: access.Mode(a.MaxAccess),
			Network: *cmp.Or(a.Network, &p.role.Network), Allow: a.Allow, Deny: a.Deny, Servers: p.serverNames()},
		Timeout:           a.Timeout.or(DefaultTimeout),
		StallTimeout:      a.StallTimeout.or(DefaultStallTimeout),
		PermissionTimeout: a.PermissionTimeout.or(defaultPermissionTimeout),
	}
}

// commands lists what may run for a project, whose own entries win.
func (p agentView) commands(key string) executor.Project {
	project, timeout := p.config.project(key), p.agent.Timeout.or(DefaultTimeout)
	commands := map[string]executor.Command{}
	for _, table := range []map[string]Command{p.config.Commands, project.Commands} {
		for name, c := range table {
			commands[name] = executor.Command{Run: c.Run, Args: c.Args, Timeout: c.Timeout.or(timeout),
				PassEnv: c.PassEnv, Env: c.Env, RedGreen: c.RedGreen, Evidence: c.Evidence}
		}
	}
	return executor.Project{Setup: executor.Command{Run: project.Setup, Timeout: timeout, PassEnv: p.agent.PassEnv}, Commands: commands}
}

func (p agentView) patient() doctor.Agent {
	return doctor.Agent{Name: p.name, NewClient: p.newClient, Host: p.host(), Program: p.program(), RepoURL: p.config.repoURL,
		Profiles: p.profilePrograms(),
		Pushes:   p.agent.hasModel() && slices.Contains(p.role.Takes, api.RunWork), OffersCommands: len(p.config.commandNames()) > 0}
}

func (p agentView) offer() member.Offer {
	offer := member.Offer{Capabilities: p.agent.Capabilities, RoleCapabilities: p.role.Capabilities, Commands: p.config.commandNames()}
	// Only work has a profile, and a role that merely talks makes no take from which the tracker could tell.
	if slices.Contains(p.role.Takes, api.RunWork) {
		offer.Profiles = p.profileNames()
	}
	return offer
}

func (p agentView) wants() loop.Wants {
	if !p.agent.hasModel() {
		return loop.Wants{Kinds: []api.RunKind{api.RunWork}, RoutedOnly: true}
	}
	return loop.Wants{Kinds: p.role.Takes, RoutedOnly: p.role.RoutedOnly}
}
