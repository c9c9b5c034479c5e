package task

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task/taskdb"
)

const budgetInterval = time.Second

// OpenProjects lists where the actor may start a run now. A member that may
// start none at all gets ErrNothing, from this call or from the next query.
func OpenProjects(ctx context.Context, tx *call.Tx) ([]string, error) {
	if tx.Roster.Paused || MemberHold(tx, tx.Actor.Name) != nil {
		return nil, ErrNothing
	}
	var spent spending
	if tx.Actor.Kind == api.KindAgent {
		err := requireOwnBudget(ctx, tx)
		if err == nil && anyProjectBudget(tx.Roster) {
			spent, err = readSpending(ctx, tx, tx.Today())
		}
		if err != nil {
			return nil, err
		}
	}
	open := make([]string, 0, len(tx.Roster.Projects))
	for key, project := range tx.Roster.Projects {
		if tx.Actor.Sees(key) && !project.Paused && !spent.projects[key].Exhausts(project.DailyBudget, tx.Today()) {
			open = append(open, key)
		}
	}
	return open, nil
}

// requireOwnBudget makes one member's takes count one after another.
func requireOwnBudget(ctx context.Context, tx *call.Tx) error {
	budget, today := tx.Actor.DailyBudget, tx.Today()
	if !limited(&budget) {
		return nil
	}
	err := tx.Require(ctx, func(row pgx.Row) error { return row.Scan(nil) },
		"select pg_advisory_xact_lock($1, hashtext($2))", store.LockBudget, tx.Actor.Name)
	if err != nil {
		return err
	}
	return tx.Require(ctx, func(row pgx.Row) error {
		spent := &call.Spent{Day: today}
		if err := row.Scan(&spent.Runs, &spent.CostUSD); err != nil || !spent.Exhausts(&budget, today) {
			return err
		}
		return ErrNothing
	}, "select coalesce(sum(runs), 0), coalesce(sum(cost_usd), 0) from spending where day = $1 and member = $2", today, tx.Actor.Name)
}

func limited(b *api.Budget) bool { return b != nil && (b.Runs != nil || b.CostUSD != nil) }

func anyProjectBudget(roster *call.Roster) bool {
	for _, project := range roster.Projects {
		if limited(project.DailyBudget) {
			return true
		}
	}
	return false
}

// spending is one day's totals.
type spending struct{ members, projects map[string]*call.Spent }

func readSpending(ctx context.Context, db taskdb.DBTX, day string) (spending, error) {
	s := spending{map[string]*call.Spent{}, map[string]*call.Spent{}}
	rows, err := taskdb.New(db).SpendingList(ctx, day)
	add := func(totals map[string]*call.Spent, name string, row taskdb.SpendingListRow) {
		if totals[name] == nil {
			totals[name] = &call.Spent{Day: day}
		}
		totals[name].Runs += row.Runs
		totals[name].CostUSD += row.CostUSD
	}
	for _, row := range rows {
		add(s.members, row.Member, row)
		add(s.projects, row.Project, row)
	}
	return s, err
}

// overdraft is a budget that has run out further than the roster records.
type overdraft struct {
	member, project string
	spent           *call.Spent
	// first says that the feed has not been told; stop, that live runs must end.
	first, stop bool
}

func (s spending) overdrafts(roster *call.Roster) (found []overdraft) {
	judge := func(o overdraft, budget *api.Budget, recorded *call.Spent) {
		if !o.spent.Exhausts(budget, o.spent.Day) {
			return
		}
		// The last run that a budget allows may finish.
		overspent := func(s *call.Spent) bool {
			return (budget.CostUSD != nil && s.CostUSD >= *budget.CostUSD) || (budget.Runs != nil && s.Runs > *budget.Runs)
		}
		o.first, o.stop = !recorded.Exhausts(budget, o.spent.Day), overspent(o.spent)
		if o.first || (o.stop && !overspent(recorded)) {
			found = append(found, o)
		}
	}
	for name, spent := range s.members {
		if member := roster.Members[name]; member != nil {
			judge(overdraft{member: name, spent: spent}, &member.DailyBudget, member.BudgetHit)
		}
	}
	for key, spent := range s.projects {
		if project := roster.Projects[key]; project != nil {
			judge(overdraft{project: key, spent: spent}, project.DailyBudget, project.BudgetHit)
		}
	}
	return found
}

// enforceBudgets announces budgets that have run out. Takes check them by themselves.
func (r *Rules) enforceBudgets(ctx context.Context) error {
	p := r.pipeline
	spent, err := readSpending(ctx, p.DB, p.Day(time.Now()))
	if err != nil || len(spent.overdrafts(p.Roster())) == 0 {
		return err
	}
	return p.System(ctx, func(tx *call.Tx) error { return r.closeOverdrafts(ctx, tx) })
}

func (r *Rules) closeOverdrafts(ctx context.Context, tx *call.Tx) error {
	spent, err := readSpending(ctx, tx, tx.Today())
	if err != nil {
		return err
	}
	for _, o := range spent.overdrafts(tx.Roster) {
		if err := r.closeOverdraft(ctx, tx, o); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rules) closeOverdraft(ctx context.Context, tx *call.Tx, o overdraft) error {
	hit, err := json.Marshal(o.spent)
	if err != nil {
		return err
	}
	code, who, record := "budget_member", o.member, taskdb.New(tx).MemberSetBudgetHit
	if o.member == "" {
		code, who, record = "budget_project", o.project, taskdb.New(tx).ProjectSetBudgetHit
	}
	if err := record(ctx, who, hit); err != nil {
		return err
	}
	if err := tx.ReloadRoster(ctx); err != nil {
		return err
	}
	if o.first {
		tx.Notice(o.project, "", code, who+" has used today's budget. No run starts until tomorrow, or until the budget is raised.",
			map[string]string{"member": o.member, "project": o.project})
	}
	return r.stopWhere(ctx, tx, func(run Run) string {
		if o.stop && tx.Roster.Members[run.Member].Kind == api.KindAgent && (run.Member == o.member || (o.member == "" && run.Project == o.project)) {
			return who + " has used today's budget"
		}
		return ""
	})
}
