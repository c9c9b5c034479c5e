package budget

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/budget/budgetdb"
	"uix.su/teamboard/server/internal/call"
)

// roomWakes is the team room's max_wakes.
const roomWakes = 6

// Wakes is what an origin allows of the wakes that a message asks for.
type Wakes struct {
	Allowed, Limit int
	// FirstRefusal says that the origin has just reached its limit.
	FirstRefusal bool
}

// CountWakes counts as many of an agent's wakes as the origin has room for.
func CountWakes(ctx context.Context, tx *call.Tx, origin, project string, wanted int) (Wakes, error) {
	db := budgetdb.New(tx)
	used, err := db.OriginAddWakes(ctx, origin, wanted)
	wakes := Wakes{Allowed: wanted, Limit: roomWakes}
	if p := tx.Roster.Projects[project]; p != nil {
		wakes.Limit = p.MaxWakes
	}
	if wakes.Limit *= 1 + used.Tasks; err != nil || used.Wakes <= wakes.Limit {
		return wakes, err
	}
	wakes.Allowed = max(0, wanted-(used.Wakes-wakes.Limit))
	if err := db.OriginSetWakes(ctx, origin, used.Wakes-wanted+wakes.Allowed); err != nil {
		return wakes, err
	}
	first, err := db.OriginStop(ctx, origin)
	wakes.FirstRefusal = first > 0
	return wakes, err
}

// CountWake counts a wake that cannot be left out of what the agent does, and so refuses that past the limit.
func CountWake(ctx context.Context, tx *call.Tx, origin, project string) error {
	wakes, err := CountWakes(ctx, tx, origin, project, 1)
	if err == nil && wakes.Allowed == 0 {
		err = api.Errorf(api.CodeForbidden, "agents have woken each other as often as this request allows; ask a person")
	}
	return err
}
