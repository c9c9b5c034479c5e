package runner

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/access"
	"uix.su/teamboard/runner/internal/preset"
	"uix.su/teamboard/runner/internal/tools"
)

// Validate reports everything that is wrong with the configuration itself.
func (c Config) Validate() error {
	v := &validator{config: c}
	if !isWebAddress(cmp.Or(c.URL, DefaultURL)) {
		v.fail("url", "give the tracker's address, such as %s", DefaultURL)
	}
	if len(c.Agents) == 0 {
		v.fail("agents", "add at least one [agents.NAME] table")
	}
	v.durations("", map[string]Duration{"save_interval": c.SaveInterval, "keep_idle": c.KeepIdle})
	for name, agent := range c.Agents {
		v.agent("agents."+name+".", agent)
	}
	v.commands("commands.", c.Commands)
	v.names("commands", c.commandNames(), maxCommands)
	for key, project := range c.Projects {
		v.commands("projects."+key+".commands.", project.Commands)
		if u, err := url.Parse(project.RepoURL); err == nil {
			if _, has := u.User.Password(); has {
				v.fail("projects."+key+".repo_url", "take the password out, and use git_token_env")
			}
		}
	}
	for name, server := range c.MCP {
		if name == tools.ServerName || (server.URL == "") == (len(server.Command) == 0) {
			v.fail("mcp."+name, "a server needs either url or command, and a name other than %s", tools.ServerName)
		}
		v.notCredentials("mcp."+name+".pass_env", server.PassEnv)
		v.notCredentials("mcp."+name+".token_env", []string{server.TokenEnv})
	}
	slices.SortFunc(v.problems, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(v.problems...)
}

func isWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// The tracker's limits on what a member offers.
const (
	maxCapabilities = 100
	maxCommands     = 200
	maxProfiles     = 50
	maxName         = 100
)

type validator struct {
	config   Config
	problems []error
}

func (v *validator) fail(setting, format string, args ...any) {
	v.check(setting, fmt.Errorf(format, args...))
}

func (v *validator) check(setting string, err error) {
	if err != nil {
		v.problems = append(v.problems, fmt.Errorf("%s: %w", setting, err))
	}
}

func (v *validator) agent(at string, a Agent) {
	if a.Preset != "" {
		_, err := preset.Lookup(a.Preset)
		v.check(at+"preset", err)
	}
	if !a.hasModel() && (a.Role != "" || len(v.config.commandNames()) == 0) {
		v.fail(at+"preset", "name a preset (%s) or a command", strings.Join(preset.Names(), ", "))
	}
	if a.TokenEnv != "" && a.TokenFile != "" {
		v.fail(at+"token_file", "set token_env or token_file, not both")
	}
	if a.Slots < 0 || a.Slots > 100 {
		v.fail(at+"slots", "must be from 1 to 100")
	}
	role, err := v.config.role(cmp.Or(a.Role, DefaultRole))
	v.check(at+"role", err)
	for _, name := range slices.Concat(role.MCP, a.MCP) {
		if _, ok := v.config.MCP[name]; !ok {
			v.fail(at+"mcp", "there is no [mcp.%s] table", name)
		}
	}
	v.profiles(at+"profiles", a, err != nil || slices.Contains(role.Takes, api.RunWork))
	v.names(at+"capabilities", slices.Concat(a.Capabilities, role.Capabilities), maxCapabilities)
	mode, err := access.ParseMode(cmp.Or(a.Access, role.Access, string(access.All)))
	v.check(at+"access", err)
	limit, limitErr := access.ParseMode(cmp.Or(a.MaxAccess, string(access.All)))
	v.check(at+"max_access", limitErr)
	if a.Access != "" && err == nil && limitErr == nil && !limit.Covers(mode) {
		v.fail(at+"access", "%s goes beyond max_access, %s", mode, limit)
	}
	v.notCredentials(at+"pass_env", a.PassEnv)
	v.durations(at, map[string]Duration{"timeout": a.Timeout, "stall_timeout": a.StallTimeout, "permission_timeout": a.PermissionTimeout})
	if a.PermissionTimeout.Duration > 24*time.Hour {
		v.fail(at+"permission_timeout", "must be at most 24h")
	}
	if !a.Sandbox && len(a.SandboxWrite)+len(a.SandboxRead)+len(a.SandboxHide) > 0 {
		v.fail(at+"sandbox", "its paths are listed, but it is not true")
	}
	if a.SSH != nil {
		v.check(at+"ssh", a.SSH.transport().Validate())
		if a.Sandbox {
			v.fail(at+"sandbox", "it cannot hold on an SSH host: run a runner there instead")
		}
	}
}

func (v *validator) profiles(at string, a Agent, takesWork bool) {
	switch {
	case len(a.Profiles) > maxProfiles:
		v.fail(at, "there may be at most %d", maxProfiles)
	case len(a.Profiles) > 0 && (!a.hasModel() || !takesWork):
		v.fail(at, "a profile picks the model for a task's work, and this agent does none")
	}
	for name := range a.Profiles {
		if !api.ValidProfile(name) {
			v.fail(at+"."+name, api.ProfileRule)
		}
	}
}

// names refuses here what the tracker would refuse later, when a reload could no longer be undone.
func (v *validator) names(setting string, names []string, most int) {
	bad := func(name string) bool {
		name = strings.TrimSpace(name)
		return name == "" || utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, unicode.IsControl)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) > most || slices.ContainsFunc(names, bad) {
		v.fail(setting, "give at most %d, each named by one line of 1 to %d characters", most, maxName)
	}
}

func (v *validator) commands(at string, commands map[string]Command) {
	for name, command := range commands {
		at := at + name + "."
		if len(command.Run) == 0 {
			v.fail(at+"run", `give the program and its arguments, such as ["go", "test", "./..."]`)
		}
		for _, pattern := range command.Args {
			_, err := regexp.Compile(pattern)
			v.check(at+"args", err)
		}
		for setting, patterns := range map[string][]string{"red_green": command.RedGreen, "evidence": command.Evidence} {
			for _, pattern := range patterns {
				if !doublestar.ValidatePattern(pattern) {
					v.fail(at+setting, "%q is not a file pattern", pattern)
				}
			}
		}
		v.notCredentials(at+"pass_env", command.PassEnv)
		v.durations(at, map[string]Duration{"timeout": command.Timeout})
	}
}

// notCredentials keeps the runner's own credentials from anything that it starts.
func (v *validator) notCredentials(setting string, names []string) {
	for _, name := range names {
		if name != "" && slices.Contains(v.config.credentialNames(), name) {
			v.fail(setting, "%s is the runner's own credential, and is never passed on", name)
		}
	}
}

func (v *validator) durations(at string, values map[string]Duration) {
	for setting, value := range values {
		if value.Duration < 0 {
			v.fail(at+setting, "must not be negative")
		}
	}
}
