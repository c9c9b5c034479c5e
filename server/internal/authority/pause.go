package authority

import (
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// Pause is the state of the board, a project or a member.
type Pause struct {
	On bool
	// By is empty for a person's own pause. Otherwise it is an agent's name, ByLogin, or names a delegate's person.
	By string
}

// ByLogin marks the pause of an agent whose model refused its login.
const ByLogin = "a broken login"

const byDelegate = "a delegate of "

// MayWorkIn refuses an agent while it, the board or the project is paused. The team room has no project.
func MayWorkIn(actor call.Actor, team *roster.Roster, project string) error {
	switch in := team.Projects[project]; {
	case actor.Kind != api.KindAgent:
	case actor.Paused:
		return words.Refuse(api.CodeForbidden, "rights.member_paused", "member", actor.Name)
	case team.Paused:
		return words.Refuse(api.CodeForbidden, "rights.board_paused")
	case in != nil && in.Paused && actor.Sees(project):
		return words.Refuse(api.CodeForbidden, "rights.project_paused", "project", project)
	}
	return nil
}

// SetPause returns what a pause becomes when the actor sets or lifts it.
func SetPause(actor call.Actor, old Pause, on api.Patch[bool]) (Pause, error) {
	switch {
	case !on.Given:
		return old, nil
	case actor.Kind == api.KindBridge:
		return old, words.Refuse(api.CodeForbidden, "rights.bridge_pauses")
	case actor.Human():
		return Pause{On: on.Value}, nil // pausing again makes an agent's pause the person's
	case actor.Kind == api.KindAgent && actor.Paused:
		return old, words.Refuse(api.CodeForbidden, "rights.paused_pauses", "member", actor.Name)
	}
	own := actor.Name
	if actor.Person() {
		own = byDelegate + actor.Name
	}
	// A delegate overrules agents, as its person would, but no person and no other's delegate.
	controls := !old.On || old.By == own || (actor.Person() && old.By != "" && !strings.HasPrefix(old.By, byDelegate))
	switch {
	case on.Value && controls:
		return Pause{On: true, By: own}, nil
	case on.Value:
		return old, nil
	case !controls:
		return old, words.Refuse(api.CodeForbidden, "rights.others_pause")
	}
	return Pause{}, nil
}
