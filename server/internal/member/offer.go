package member

import (
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// applyOffer takes what a runner says of itself beyond capabilities and commands.
// An empty list is kept as nil, so that saying the same again is no change.
func applyOffer(m *api.Member, in api.MemberUpdateInput, self bool) error {
	// The first release's runner knows no profiles. It must not inherit a newer one's, and do their tasks with another model.
	if self && in.Commands.Given && !in.Profiles.Given {
		m.Profiles, m.RunnerProblems = nil, nil
	}
	if in.Profiles.Given {
		if slices.ContainsFunc(in.Profiles.Value, func(name string) bool { return !api.ValidProfile(name) }) {
			return words.Invalid("profiles", "input.profile")
		}
		m.Profiles = slices.Compact(slices.Sorted(slices.Values(in.Profiles.Value)))
	}
	if in.RunnerProblems.Given {
		m.RunnerProblems = append([]api.RunnerProblem(nil), in.RunnerProblems.Value...)
	}
	return nil
}
