package roster

import (
	"slices"

	"uix.su/teamboard/api"
)

// Limited reports a reader who is shown only a part of the team. An owner administers all of it.
func Limited(reader api.Member) bool { return reader.Projects != nil && reader.Level != api.LevelOwner }

// Knows reports whether reader is shown the other member: one who shares a project, or has them all. Nobody is shown a deleted one.
func Knows(reader, other api.Member) bool {
	return !other.Deleted && Meets(reader, other)
}

// Meets is Knows for a member that may have been deleted since.
func Meets(reader, other api.Member) bool {
	return !Limited(reader) || other.Name == reader.Name || other.Projects == nil || len(Shared(reader, other.Projects)) > 0
}

// Shared returns those of the projects that reader sees. It keeps nil, which is every project.
func Shared(reader api.Member, projects []string) []string {
	return slices.DeleteFunc(slices.Clone(projects), func(key string) bool { return !Sees(reader, key) })
}

// Shown returns the other member without the projects and accounts that are none of the reader's business.
func Shown(reader, other api.Member) api.Member {
	if !Limited(reader) || other.Name == reader.Name {
		return other
	}
	other.Projects = Shared(reader, other.Projects)
	// A bridge needs the accounts to call people by their names in its own service.
	if reader.Kind != api.KindBridge {
		other.Identities = []string{}
	}
	// A runner also reports on its other agents, which may work anywhere.
	other.RunnerProblems = slices.DeleteFunc(slices.Clone(other.RunnerProblems), func(p api.RunnerProblem) bool { return p.Agent != other.Name })
	return other
}
