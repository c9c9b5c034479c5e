package authority

import (
	"reflect"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

// MayUpdateMember judges a change to target. SetPause says which pause may be lifted.
func MayUpdateMember(actor call.Actor, target api.Member, in api.MemberUpdateInput) error {
	self := actor.Name == target.Name
	offers := in.Capabilities.Given || in.Commands.Given || in.Profiles.Given || in.RunnerProblems.Given
	switch {
	case in.Level != "" || in.Projects.Given || in.Runner.Given || in.DailyBudget.Given || in.Disabled.Given:
		return actor.Need(api.LevelOwner, "change a member's rights or budget")
	case offers && (!self || actor.Via != ""):
		return actor.Need(api.LevelOwner, "change what another member offers")
	case !in.Paused.Given:
		return nil
	case Binds(actor) && target.Kind != api.KindAgent:
		return refuse("%s is no agent, so only a person may pause or resume them", target.Name)
	case actor.Level != api.LevelOwner && target.Projects != nil && !self && actor.Projects != nil && !slices.ContainsFunc(target.Projects, actor.Sees):
		return actor.Refuse("%s works in none of your projects, so only an owner may pause or resume them", target.Name)
	}
	return actor.Need(api.LevelManager, "pause or resume a member")
}

// MayHaveLevel keeps the level of owner for people.
func MayHaveLevel(kind api.MemberKind, level api.Level) error {
	if level == api.LevelOwner && kind != api.KindHuman {
		return api.Invalid("level", "only a human can be an owner; use manager")
	}
	return nil
}

// MayMakeLoginLink judges a link that signs a member in.
func MayMakeLoginLink(actor call.Actor, member string) error {
	if strings.EqualFold(member, actor.Name) {
		return nil
	}
	return actor.Need(api.LevelOwner, "make a link for someone else")
}

// MayCreateProject judges a new project, which its owner would otherwise not see.
func MayCreateProject(actor call.Actor) error {
	if actor.Projects != nil {
		return api.Errorf(api.CodeForbidden, "only an owner of every project may create one")
	}
	return nil
}

// MayUpdateProject leaves a manager the pause, and all else to an owner.
func MayUpdateProject(actor call.Actor, in api.ProjectUpdateInput) error {
	if in.Name != "" || !reflect.DeepEqual(in.ProjectFields, api.ProjectFields{Paused: in.Paused}) {
		return actor.Need(api.LevelOwner, "change a project's settings")
	}
	return nil
}

// MayUpdateBoard judges a change to the board's own settings.
func MayUpdateBoard(actor call.Actor, in api.BoardUpdateInput) error {
	if actor.Projects != nil {
		return actor.Refuse("only a member of every project may change the whole board, though you may pause your own projects")
	}
	if in.Responder.Given {
		return actor.Need(api.LevelOwner, "name the responder")
	}
	return nil
}
