package runner

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/run"
)

func (p agentView) profileNames() []string { return slices.Sorted(maps.Keys(p.agent.Profiles)) }

// under is the view with a profile's choices in place of the agent's own. The empty name changes nothing.
func (p agentView) under(name string) agentView {
	profile := p.agent.Profiles[name]
	p.agent.Model, p.agent.Reasoning = cmp.Or(profile.Model, p.agent.Model), cmp.Or(profile.Reasoning, p.agent.Reasoning)
	return p
}

func (p agentView) profilePrograms() map[string]*host.Program {
	programs := map[string]*host.Program{}
	for name := range p.agent.Profiles {
		programs[name] = p.under(name).program()
	}
	return programs
}

// describe says what is to carry out a run, as far as the configuration tells. The program adds to that when it starts.
func (p agentView) describe(taken run.Taken) api.RunAgent {
	if taken.IsCommand() || !p.agent.hasModel() {
		return api.RunAgent{Program: api.ProgramCommand}
	}
	if taken.Run.Kind == api.RunWork {
		p = p.under(taken.Task.Profile)
	}
	if p.agent.Preset == "" {
		return api.RunAgent{Program: path.Base(p.agent.Command[0]), Model: p.agent.Model}
	}
	return api.RunAgent{Program: p.agent.Preset, Model: p.agent.Model}
}
