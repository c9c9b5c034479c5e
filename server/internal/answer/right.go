package answer

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

// mayAnswer judges the answer itself. What it then does to tasks is judged as if it were done by hand.
func mayAnswer(ctx context.Context, tx *call.Tx, a api.Ask, answer string) error {
	if err := authority.MayAnswer(tx.Actor, tx.Roster, a, answer); err != nil || !authority.Binds(tx.Actor) {
		return err
	}
	keys, err := ask.Tasks(ctx, tx, a)
	if err != nil {
		return err
	}
	if err := task.Open(tx).May(ctx, authority.Answer, keys...); err != nil || tx.Actor.Person() || a.To != "" {
		return err
	}
	// A question costs no attempt, so two agents could otherwise ask and answer all night. One with an addressee was counted as it was asked.
	asked, err := run.Find(ctx, tx, a.Run)
	if err != nil {
		return err
	}
	return budget.CountWake(ctx, tx, asked.Origin, asked.Project)
}
