package authority

import (
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// Step is what decides, in one step of a template, what runs and when.
type Step struct {
	Title   string
	Command *api.Command
	// Outcome is the one that it runs on, if it has a condition.
	Outcome, Assignee, Profile string
	Capabilities               []string
	GatesSubtasks              bool
	// BeforeCommand marks a step that one of the template's commands waits for, however indirectly.
	BeforeCommand bool
}

// keepsRoute reports a step that still names all that the stored one does about who takes it.
// A value that contains blank came from a parameter with no default, so no person has set it.
func (s Step) keepsRoute(stored Step, blank string) bool {
	kept := func(value string, among ...string) bool {
		return value == "" || strings.Contains(value, blank) || slices.ContainsFunc(among, func(v string) bool { return strings.EqualFold(v, value) })
	}
	return kept(stored.Assignee, s.Assignee) && kept(stored.Profile, s.Profile) &&
		!slices.ContainsFunc(stored.Capabilities, func(c string) bool { return !kept(c, s.Capabilities...) })
}

// MayStartTemplate keeps a model's title and parameters from lifting a gate, and from reaching a command or what holds one back.
// chosen are the steps as they would be made, and stored the same with blank for the actor's values.
func MayStartTemplate(actor call.Actor, team *roster.Roster, chosen, stored []Step, blank string) error {
	if !Binds(actor) {
		return nil
	}
	hasCommand := slices.ContainsFunc(stored, func(s Step) bool { return s.Command != nil })
	for i, step := range chosen {
		signer := team.Members[strings.ToLower(stored[i].Assignee)]
		switch {
		case stored[i].GatesSubtasks && !step.GatesSubtasks:
			return words.Refuse(api.CodeForbidden, "rights.template_gate", "step", step.Title, "act", Ungate.Phrase())
		case !hasCommand:
		case differ(step.Command, stored[i].Command):
			return words.Refuse(api.CodeForbidden, "rights.template_arguments", "command", step.Command.Name)
		case step.Command != nil && (step.Assignee != stored[i].Assignee || step.Profile != stored[i].Profile || !slices.Equal(step.Capabilities, stored[i].Capabilities)):
			return words.Refuse(api.CodeForbidden, "rights.template_runner", "command", step.Command.Name)
		case step.Outcome != stored[i].Outcome:
			return words.Refuse(api.CodeForbidden, "rights.template_outcome", "step", step.Title)
		case signer != nil && signer.Kind == api.KindHuman && !strings.EqualFold(step.Assignee, signer.Name):
			return words.Refuse(api.CodeForbidden, "rights.template_signer", "step", step.Title, "member", signer.Name)
		case step.BeforeCommand && !step.keepsRoute(stored[i], blank):
			return words.Refuse(api.CodeForbidden, "rights.template_reroute", "step", step.Title, "act", Reroute.Phrase())
		}
	}
	return nil
}
