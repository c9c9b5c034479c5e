// Package budget counts what agents spend: runs and money by the day, and tasks and wakes by their origin.
package budget

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/budget/budgetdb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

// OpenProjects lists where the roster lets the actor start a run now. allowed is false if it may start none at all, not even in the team room.
func OpenProjects(tx *call.Tx) (open []string, allowed bool) {
	today := tx.Today()
	if tx.Roster.Paused || tx.Roster.MemberHold(tx.Actor.Name, today, tx.Now()) != nil {
		return nil, false
	}
	open = make([]string, 0, len(tx.Roster.Projects))
	for key, project := range tx.Roster.Projects {
		spent := tx.Actor.Kind == api.KindAgent && project.BudgetHit.Exhausts(project.DailyBudget, today)
		if tx.Actor.Sees(key) && !project.Paused && !project.Archived && !spent {
			open = append(open, key)
		}
	}
	return open, true
}

// withinBudgets counts the transaction's own run. A limit that is null allows anything.
const withinBudgets = `select refuse_over_budget() from spending where day = $1 and (member = $2 or project = $3)
	having sum(runs) filter (where member = $2) > $4 or sum(cost_usd) filter (where member = $2) >= $5
		or sum(runs) filter (where project = $3) > $6 or sum(cost_usd) filter (where project = $3) >= $7`

// CountRun counts a run that the actor, an agent, starts in one of its OpenProjects. The roster
// learns of a used-up budget a moment late, and takes run side by side, so the exact check is made at the commit.
func CountRun(ctx context.Context, tx *call.Tx, project string) error {
	own, shared := tx.Actor.DailyBudget, api.Budget{}
	if p := tx.Roster.Projects[project]; p != nil && p.DailyBudget != nil {
		shared = *p.DailyBudget
	}
	tx.Guard(withinBudgets, tx.Today(), tx.Actor.Name, project, own.Runs, own.CostUSD, shared.Runs, shared.CostUSD)
	return budgetdb.New(tx.Later()).SpendingAddRun(ctx, tx.Today(), tx.Actor.Name, project)
}

// Refused reports a commit that failed CountRun's check. Once Record has run, OpenProjects knows why.
func Refused(err error) bool { return store.State(err) == "TB001" }

// CountCost counts the rise of a run's cost. The database subtracts and adds in decimals, so ten times 0.1 is 1.
func CountCost(ctx context.Context, tx *call.Tx, project string, before, total float64) error {
	return budgetdb.New(tx.Later()).SpendingAddCost(ctx, budgetdb.SpendingAddCostParams{
		Day: tx.Today(), Member: tx.Actor.Name, Project: project, Before: before, Total: total,
	})
}

// SpentToday sums up, for each agent that has run today, what it used in the projects that the actor sees.
func SpentToday(ctx context.Context, tx *call.Tx) (map[string]*api.Spending, error) {
	rows, err := budgetdb.New(tx).SpendingSumByMember(ctx, tx.Today(), tx.Actor.Projects)
	spent := make(map[string]*api.Spending, len(rows))
	for _, row := range rows {
		spent[row.Member] = &api.Spending{Runs: row.Runs, CostUSD: row.CostUsd}
	}
	return spent, err
}
