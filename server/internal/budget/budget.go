// Package budget counts what agents spend: runs and money by the day, and tasks and wakes by their origin.
package budget

import (
	"context"
	"math"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/budget/budgetdb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// OpenProjects lists where the actor may start a run now. allowed is false if it may start none at all, not even in the team room.
func OpenProjects(ctx context.Context, tx *call.Tx) (open []string, allowed bool, err error) {
	today := tx.Today()
	if tx.Roster.Paused || tx.Roster.MemberHold(tx.Actor.Name, today, tx.Now()) != nil {
		return nil, false, nil
	}
	spent, err := spentBy(ctx, tx)
	if err != nil {
		return nil, false, err
	}
	exhausted := func(key string, budget *api.Budget) bool {
		used := roster.Spent{Day: today, Runs: spent[key].Runs, CostUSD: spent[key].CostUsd}
		return tx.Actor.Kind == api.KindAgent && used.Exhausts(budget, today)
	}
	if exhausted("", &tx.Actor.DailyBudget) {
		return nil, false, nil
	}
	open = make([]string, 0, len(tx.Roster.Projects))
	for key, project := range tx.Roster.Projects {
		if tx.Actor.Sees(key) && !project.Paused && !exhausted(key, project.DailyBudget) {
			open = append(open, key)
		}
	}
	return open, true, nil
}

// spentBy returns today's spending by project, and the actor's own under "", as far as a budget limits it.
func spentBy(ctx context.Context, tx *call.Tx) (map[string]budgetdb.SpendingOfRow, error) {
	projects := false
	for _, project := range tx.Roster.Projects {
		projects = projects || project.DailyBudget != nil
	}
	if tx.Actor.Kind != api.KindAgent || (!projects && tx.Actor.DailyBudget == api.Budget{}) {
		return nil, nil
	}
	rows, err := budgetdb.New(tx).SpendingOf(ctx, tx.Today(), tx.Actor.Name, projects)
	spent := make(map[string]budgetdb.SpendingOfRow, len(rows))
	for _, row := range rows {
		spent[row.Project] = row
	}
	return spent, err
}

// overtaken fails a take that others have beaten to the last run of a budget. Tried again, it finds the budget used up.
const overtaken = `select retry_transaction('another take used the last run of a budget') from spending
	where day = $1 and (member = $2 or project = $3)
	having sum(runs) filter (where member = $2) > $4 or sum(runs) filter (where project = $3) > $5`

// CountRun counts a run that the actor, an agent, starts in one of its OpenProjects.
// Takes run side by side, so the limits on runs are checked once more as it commits.
func CountRun(ctx context.Context, tx *call.Tx, project string) error {
	own, shared := runLimit(&tx.Actor.DailyBudget), int64(math.MaxInt64)
	if p := tx.Roster.Projects[project]; p != nil {
		shared = runLimit(p.DailyBudget)
	}
	if min(own, shared) < math.MaxInt64 {
		tx.Guard(overtaken, tx.Today(), tx.Actor.Name, project, own, shared)
	}
	return budgetdb.New(tx.Later()).SpendingAddRun(ctx, tx.Today(), tx.Actor.Name, project)
}

func runLimit(budget *api.Budget) int64 {
	if budget == nil || budget.Runs == nil {
		return math.MaxInt64
	}
	return int64(*budget.Runs)
}

// CountCost counts the rise of a run's cost. The database subtracts and adds in decimals, so ten times 0.1 is 1.
func CountCost(ctx context.Context, tx *call.Tx, project string, before, total float64) error {
	return budgetdb.New(tx.Later()).SpendingAddCost(ctx, budgetdb.SpendingAddCostParams{
		Day: tx.Today(), Member: tx.Actor.Name, Project: project, Before: before, Total: total,
	})
}
