package budget

import (
	"cmp"
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/budget/budgetdb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
)

// Overdraft is a member's or a project's budget that has run out further than the roster records.
type Overdraft struct {
	Member, Project string
	// Stop says that live runs must end.
	Stop bool

	budget *api.Budget
	spent  roster.Spent
	// first says that the feed has not been told.
	first bool
}

// Reason says why runs stop.
func (o Overdraft) Reason() words.Phrase {
	return roster.Exhausted(cmp.Or(o.Member, o.Project), o.budget)
}

// Overdrafts finds the budgets that have run out.
func Overdrafts(ctx context.Context, db store.Querier, team *roster.Roster, today string) (found []Overdraft, err error) {
	rows, err := budgetdb.New(db).SpendingSum(ctx, today)
	if err != nil {
		return nil, err
	}
	sums := map[Overdraft]budgetdb.SpendingSumRow{}
	for _, row := range rows {
		sums[Overdraft{Member: row.Who, Project: row.Place}] = row
	}
	judge := func(o Overdraft, budget *api.Budget, recorded *roster.Spent) {
		if o.spent = (roster.Spent{Day: today, Runs: sums[o].Runs, CostUSD: sums[o].CostUsd}); !o.spent.Exhausts(budget, today) {
			return
		}
		o.budget = budget
		o.first, o.Stop = !recorded.Exhausts(budget, today), overspent(&o.spent, budget)
		if o.first || (o.Stop && !overspent(recorded, budget)) {
			found = append(found, o)
		}
	}
	for name, member := range team.Members {
		if member.Kind == api.KindAgent && !member.Disabled {
			judge(Overdraft{Member: name}, &member.DailyBudget, member.BudgetHit)
		}
	}
	for key, project := range team.Projects {
		judge(Overdraft{Project: key}, project.DailyBudget, project.BudgetHit)
	}
	return found, nil
}

// overspent is stricter than exhausted: the last run that a budget allows may finish.
func overspent(s *roster.Spent, budget *api.Budget) bool {
	return (budget.CostUSD != nil && s.CostUSD >= *budget.CostUSD) || (budget.Runs != nil && s.Runs > *budget.Runs)
}

// Record puts the budgets that have run out into the roster, tells the feed, and returns them.
func Record(ctx context.Context, tx *call.Tx) ([]Overdraft, error) {
	found, err := Overdrafts(ctx, tx, tx.Roster, tx.Today())
	if err != nil || len(found) == 0 {
		return nil, err
	}
	for _, o := range found {
		err := budgetdb.New(tx.Later()).HitPut(ctx, budgetdb.HitPutParams{
			Member: o.Member, Project: o.Project, Day: o.spent.Day, Runs: o.spent.Runs, CostUsd: o.spent.CostUSD,
		})
		if err != nil {
			return nil, err
		}
		if o.first {
			o.announce(tx)
		}
	}
	return found, tx.ReloadRoster(ctx)
}

func (o Overdraft) announce(tx *call.Tx) {
	key := "notice.budget_member"
	if roster.AllowsNoRun(o.budget) {
		key = "notice.budget_zero"
	} else if o.Member == "" {
		key = "notice.budget_project"
	}
	says := words.New(key, "member", o.Member, "project", o.Project, "budget", cmp.Or(o.Member, o.Project))
	if o.Project == "" {
		tx.NoticeAbout(o.Member, says)
	} else {
		tx.Notice(o.Project, "", says)
	}
}
