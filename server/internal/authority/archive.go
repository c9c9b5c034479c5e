package authority

import (
	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// inArchive are the writes that may name an archived project. A take finds nothing there, project.update
// judges for itself, and nobody should have to start a project's work again in order to erase or revoke a secret.
var inArchive = map[*api.Spec]bool{
	api.TaskTake.Spec: true, api.ProjectUpdate.Spec: true, api.ProjectDelete.Spec: true,
	api.ChatDelete.Spec: true, api.FilePurge.Spec: true, api.TaskPurgeHistory.Spec: true, api.IntakeDelete.Spec: true,
}

// MayWriteTo refuses everybody a write to an archived project.
func MayWriteTo(team *roster.Roster, project string) error {
	if team.Archived(project) {
		return words.Refuse(api.CodeConflict, "archive.closed", "project", project)
	}
	return nil
}

// MayCallIn is MayWriteTo for an operation, which may be one that an archived project still takes.
func MayCallIn(actor call.Actor, team *roster.Roster, spec *api.Spec, project string) error {
	if !spec.Write || inArchive[spec] || !actor.Sees(project) {
		return nil
	}
	return MayWriteTo(team, project)
}

// MayDeleteMessage leaves a message or an answer to its author and to owners.
func MayDeleteMessage(actor call.Actor, said api.Event) error {
	if actor.Level == api.LevelOwner || (said.Actor == actor.Name && said.Data.Guest == "") {
		return nil
	}
	return words.Refuse(api.CodeForbidden, "erase.not_yours")
}

// MayDeleteReply is for a reply that goes together with the actor's own message. An agent's words are nobody's to keep.
func MayDeleteReply(actor call.Actor, reply api.Event, byAgent bool) error {
	if byAgent {
		return nil
	}
	return MayDeleteMessage(actor, reply)
}

// MayDeleteProject asks for the step that can be taken back to come first.
func MayDeleteProject(project api.Project) error {
	if !project.Archived {
		return words.Refuse(api.CodeConflict, "erase.not_archived", "project", project.Key)
	}
	return nil
}

// MayDeleteMember is MayDeleteProject for a member.
func MayDeleteMember(member api.Member) error {
	if !member.Disabled {
		return words.Refuse(api.CodeConflict, "erase.not_disabled", "member", member.Name)
	}
	return nil
}
