package budget

import (
	"cmp"
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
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

// CountWakes counts as many of an agent's wakes as the origin has room for. The limit of the project
// in which they began holds wherever they go on, so moving to the team room gains nothing.
func CountWakes(ctx context.Context, tx *call.Tx, origin, project string, wanted int) (Wakes, error) {
	db, began := budgetdb.New(tx), project
	if tx.Run != nil {
		began = cmp.Or(tx.Run.Project, project)
	}
	used, err := db.OriginAddWakes(ctx, origin, began, wanted)
	wakes := Wakes{Allowed: wanted, Limit: maxWakes(tx, project)}
	if used.Project != "" {
		wakes.Limit = min(wakes.Limit, maxWakes(tx, used.Project))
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

func maxWakes(tx *call.Tx, project string) int {
	if p := tx.Roster.Projects[project]; p != nil {
		return p.MaxWakes
	}
	return roomWakes
}

// CountWake counts a wake that cannot be left out of what the agent does, and so refuses that past the limit.
func CountWake(ctx context.Context, tx *call.Tx, origin, project string) error {
	wakes, err := CountWakes(ctx, tx, origin, project, 1)
	if err == nil && wakes.Allowed == 0 {
		err = words.Refuse(api.CodeForbidden, "budget.wakes")
	}
	return err
}
