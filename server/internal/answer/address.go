package answer

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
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
		return in, words.Invalid("to", "ask.person_only")
	case tx.Run.Kind == api.RunReply:
		return in, words.Invalid("to", "ask.reply_run")
	case member.Name == tx.Actor.Name:
		return in, words.Invalid("to", "ask.self")
	case member.Kind != api.KindAgent || !member.Level.AtLeast(api.LevelManager) || !roster.CanWork(member.Member, tx.Run.Project):
		return in, words.Invalid("to", "ask.not_manager", "member", member.Name, "project", tx.Run.Project)
	}
	wakes, err := budget.CountWakes(ctx, tx, tx.Run.Origin, tx.Run.Project, 1)
	if in.To = member.Name; wakes.Allowed == 0 {
		in.To, in.ForPerson = "", true
	}
	return in, err
}
