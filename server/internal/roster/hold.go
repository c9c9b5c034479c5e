package roster

import (
	"time"

	"uix.su/teamboard/api"
)

// ProjectHold says why no run may start in a project, or in the team room, or returns nil.
func (r *Roster) ProjectHold(key, today string) *api.Wait {
	switch project := r.Projects[key]; {
	case r.Paused:
		return &api.Wait{Code: api.WaitPaused, Text: "Everything is paused."}
	case project == nil:
	case project.Archived:
		return &api.Wait{Code: api.WaitArchived, Text: "Project " + key + " is archived.", Subject: key}
	case project.Paused:
		return &api.Wait{Code: api.WaitPaused, Text: "Project " + key + " is paused.", Subject: key}
	case project.BudgetHit.Exhausts(project.DailyBudget, today):
		return &api.Wait{Code: api.WaitBudget, Text: "Project " + Exhausted(key, project.DailyBudget) + ".", Subject: key}
	}
	return nil
}

// MemberHold says why a member may start no run, or returns nil.
func (r *Roster) MemberHold(name, today string, now time.Time) *api.Wait {
	switch member := r.Members[name]; {
	case member == nil:
	case member.Paused:
		return &api.Wait{Code: api.WaitPaused, Text: name + " is paused.", Subject: name}
	case member.BudgetHit.Exhausts(&member.DailyBudget, today):
		return &api.Wait{Code: api.WaitBudget, Text: Exhausted(name, &member.DailyBudget) + ".", Subject: name}
	case member.RestingUntil != nil && member.RestingUntil.After(now):
		until := member.RestingUntil.UTC().Format(time.RFC3339)
		return &api.Wait{Code: api.WaitBackoff, Text: name + " waits out its provider's outage until " + until + ".", Subject: until}
	}
	return nil
}

// AllowsNoRun reports a budget that is as empty tomorrow as it is today.
func AllowsNoRun(budget *api.Budget) bool {
	return budget != nil && ((budget.Runs != nil && *budget.Runs == 0) || (budget.CostUSD != nil && *budget.CostUSD == 0))
}

// Exhausted says why a member's or a project's budget starts no run.
func Exhausted(name string, budget *api.Budget) string {
	if AllowsNoRun(budget) {
		return name + " has a daily budget of 0"
	}
	return name + " has used today's budget"
}
