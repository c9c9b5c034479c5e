package answer

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// address settles who is asked first. A question to an agent is one of its origin's wakes. Past
// their limit it goes to people, since it costs no attempt, and two agents could otherwise go on all night.
func address(ctx context.Context, tx *call.Tx, in api.AskCreateInput) (api.AskCreateInput, error) {
	if in.To == "" {
		return in, nil
	}
	member, err := tx.Member(in.To)
	switch {
	case err != nil:
		return in, err
	case in.Kind == api.AskPermission || in.ForPerson:
		return in, api.Invalid("to", "only a person answers this; leave out `to`")
	case tx.Run.Kind == api.RunReply:
		return in, api.Invalid("to", "a reply run asks only people; mention an agent in the chat instead")
	case member.Name == tx.Actor.Name:
		return in, api.Invalid("to", "must name somebody else")
	case member.Kind != api.KindAgent || !member.Level.AtLeast(api.LevelManager) || !roster.CanWork(member.Member, tx.Run.Project):
		return in, api.Invalid("to", "%s is no manager agent of project %s; leave out `to` to ask a person", member.Name, tx.Run.Project)
	}
	wakes, err := budget.CountWakes(ctx, tx, tx.Run.Origin, tx.Run.Project, 1)
	if in.To = member.Name; wakes.Allowed == 0 {
		in.To, in.ForPerson = "", true
	}
	return in, err
}
