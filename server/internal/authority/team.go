package authority

import (
	"reflect"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// MayUpdateMember judges a change to target. SetPause says which pause may be lifted.
func MayUpdateMember(actor call.Actor, target api.Member, in api.MemberUpdateInput) error {
	self := actor.Name == target.Name
	offers := in.Capabilities.Given || in.Commands.Given || in.Profiles.Given || in.RunnerProblems.Given
	switch {
	case in.Level != "" || in.Projects.Given || in.Runner.Given || in.DailyBudget.Given || in.Disabled.Given:
		return actor.Need(api.LevelOwner, "deed.rights")
	case offers && (!self || actor.Via != ""):
		return actor.Need(api.LevelOwner, "deed.offers")
	case !in.Paused.Given:
		return nil
	case Binds(actor) && target.Kind != api.KindAgent:
		return words.Refuse(api.CodeForbidden, "rights.pause_person", "member", target.Name)
	case actor.Level != api.LevelOwner && target.Projects != nil && !self && actor.Projects != nil && !slices.ContainsFunc(target.Projects, actor.Sees):
		return words.Refuse(api.CodeForbidden, "rights.pause_outsider", "member", target.Name)
	}
	return actor.Need(api.LevelManager, "deed.pause_member")
}

// MayHaveLevel keeps the level of owner for people.
func MayHaveLevel(kind api.MemberKind, level api.Level) error {
	if level == api.LevelOwner && kind != api.KindHuman {
		return words.Invalid("level", "member.owner_is_human")
	}
	return nil
}

// MayMakeLoginLink judges a link that signs a member in.
func MayMakeLoginLink(actor call.Actor, member string) error {
	if strings.EqualFold(member, actor.Name) {
		return nil
	}
	return actor.Need(api.LevelOwner, "deed.link_other")
}

// MayManageSignIn judges a look at a person's account at the provider, or its removal.
func MayManageSignIn(actor call.Actor, member string) error {
	if strings.EqualFold(member, actor.Name) {
		return nil
	}
	return actor.Need(api.LevelOwner, "deed.sign_in_other")
}

// MayCreateProject judges a new project, which its owner would otherwise not see.
func MayCreateProject(actor call.Actor) error {
	if actor.Projects != nil {
		return words.Refuse(api.CodeForbidden, "rights.create_project")
	}
	return nil
}

// MayUpdateProject leaves a manager the pause, and all else to an owner.
func MayUpdateProject(actor call.Actor, in api.ProjectUpdateInput) error {
	if in.Name != "" || in.Archived.Given || !reflect.DeepEqual(in.ProjectFields, api.ProjectFields{Paused: in.Paused}) {
		return actor.Need(api.LevelOwner, "deed.project_settings")
	}
	return nil
}

// MayUpdateBoard judges a change to the board's own settings.
func MayUpdateBoard(actor call.Actor, in api.BoardUpdateInput) error {
	if actor.Projects != nil {
		return words.Refuse(api.CodeForbidden, "rights.whole_board")
	}
	if in.Responder.Given {
		return actor.Need(api.LevelOwner, "deed.responder")
	}
	return nil
}
