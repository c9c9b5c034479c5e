package roster

import (
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// ProjectHold says why no run may start in a project, or in the team room, or returns nil.
func (r *Roster) ProjectHold(key, today string) *api.Wait {
	switch project := r.Projects[key]; {
	case r.Paused:
		return new(words.New("wait.all_paused").Wait(api.Wait{Code: api.WaitPaused}))
	case project == nil:
	case project.Archived:
		return new(words.New("wait.archived", "project", key).Wait(api.Wait{Code: api.WaitArchived, Subject: key}))
	case project.Paused:
		return new(words.New("wait.project_paused", "project", key).Wait(api.Wait{Code: api.WaitPaused, Subject: key}))
	case project.BudgetHit.Exhausts(project.DailyBudget, today):
		return new(words.New("wait.project_budget", "reason", Exhausted(key, project.DailyBudget)).Wait(api.Wait{Code: api.WaitBudget, Subject: key}))
	}
	return nil
}

// MemberHold says why a member may start no run, or returns nil.
func (r *Roster) MemberHold(name, today string, now time.Time) *api.Wait {
	switch member := r.Members[name]; {
	case member == nil:
	case member.Paused:
		return new(words.New("wait.member_paused", "member", name).Wait(api.Wait{Code: api.WaitPaused, Subject: name}))
	case member.BudgetHit.Exhausts(&member.DailyBudget, today):
		return new(words.New("wait.member_budget", "reason", Exhausted(name, &member.DailyBudget)).Wait(api.Wait{Code: api.WaitBudget, Subject: name}))
	case member.RestingUntil != nil && member.RestingUntil.After(now):
		until := member.RestingUntil.UTC().Format(time.RFC3339)
		return new(words.New("wait.outage", "member", name, "time", until).Wait(api.Wait{Code: api.WaitBackoff, Subject: until}))
	}
	return nil
}

// AllowsNoRun reports a budget that is as empty tomorrow as it is today.
func AllowsNoRun(budget *api.Budget) bool {
	return budget != nil && ((budget.Runs != nil && *budget.Runs == 0) || (budget.CostUSD != nil && *budget.CostUSD == 0))
}

// Exhausted says why a member's or a project's budget starts no run.
func Exhausted(name string, budget *api.Budget) words.Phrase {
	if AllowsNoRun(budget) {
		return words.New("reason.budget_zero", "name", name)
	}
	return words.New("reason.budget_spent", "name", name)
}
