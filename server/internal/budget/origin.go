package budget

import (
	"context"
	"fmt"
	"strconv"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/budget/budgetdb"
	"uix.su/teamboard/server/internal/call"
)

const (
	// maxOriginTasks is how many tasks agents may make because of one message or task of a person's.
	maxOriginTasks = 50
	// roomWakes is the team room's max_wakes.
	roomWakes = 6
)

// CountTasks counts an agent's new tasks against the origin of a run, and refuses those past the limit.
func CountTasks(ctx context.Context, tx *call.Tx, run call.Fence, count int) error {
	total, err := budgetdb.New(tx).OriginAddTasks(ctx, run.Origin, count)
	if err != nil || total <= maxOriginTasks {
		return err
	}
	member := tx.Actor.Name
	return &call.Recorded{
		Refusal: api.Errorf(api.CodeForbidden, "one request may lead to at most %d tasks made by agents; make fewer, or ask a person", maxOriginTasks),
		Record: func(ctx context.Context, tx *call.Tx) error {
			// A row of its own keeps this apart from the limit on wakes.
			first, err := budgetdb.New(tx).OriginStop(ctx, run.Origin+"/tasks")
			if first > 0 {
				tx.Notice(run.Project, run.Task, "task_limit",
					fmt.Sprintf("%s was refused more tasks: one request may lead to at most %d made by agents.", member, maxOriginTasks),
					map[string]string{"member": member, "limit": strconv.Itoa(maxOriginTasks)})
			}
			return err
		},
	}
}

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
