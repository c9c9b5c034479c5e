package roster

import (
	"maps"
	"slices"

	"uix.su/teamboard/api"
)

// Archived reports an archived project. The team room is none.
func (r *Roster) Archived(key string) bool {
	project := r.Projects[key]
	return project != nil && project.Archived
}

// Listed returns the projects that a list over all of a member's shows: those that are not archived. nil is every project.
func (r *Roster) Listed(member api.Member) []string {
	keys := slices.AppendSeq([]string{}, maps.Keys(r.Projects))
	if !slices.ContainsFunc(keys, r.Archived) {
		return member.Projects
	}
	return slices.DeleteFunc(keys, func(key string) bool { return r.Archived(key) || !Sees(member, key) })
}
