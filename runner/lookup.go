package runner

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

func (a Agent) hasModel() bool { return a.Preset != "" || len(a.Command) > 0 }

func (c Config) credentialNames() []string {
	names := []string{defaultTokenEnv}
	for _, agent := range c.Agents {
		names = append(names, agent.TokenEnv, agent.GitTokenEnv)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (c Config) commandNames() []string {
	names := slices.AppendSeq([]string{}, maps.Keys(c.Commands))
	for _, project := range c.Projects {
		names = slices.AppendSeq(names, maps.Keys(project.Commands))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// project finds this host's settings for a project, whose key may be in any letter case.
func (c Config) project(key string) Project {
	for name, project := range c.Projects {
		if strings.EqualFold(name, key) {
			return project
		}
	}
	return Project{}
}

// connectedFile is held by the runner that is connected as a member.
func (c Config) connectedFile(member string) string {
	return filepath.Join(c.workDir(), member, "state", "connected")
}

// repoURL is this host's own address for a project's repository, if it has one.
func (c Config) repoURL(key string) string { return c.project(key).RepoURL }
