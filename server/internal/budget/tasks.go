package budget

import (
	"cmp"
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/budget/budgetdb"
	"uix.su/teamboard/server/internal/call"
)

// maxOriginTasks is how many tasks agents may make because of one message or task.
const maxOriginTasks = 50

// DailyTasks is how many tasks a model may make in a day until an owner says otherwise.
const DailyTasks = 200

// AgentOrigin starts an origin that no person stands behind.
const AgentOrigin = "agent "

// CountTasks counts a model's new tasks against the origin of its run, if it has one, and refuses those past a limit.
// What no person's request led to counts against the day's budgets, so a run on a task of its own making is no way around them.
func CountTasks(ctx context.Context, tx *call.Tx, project string, run *call.Fence, count int) error {
	if run != nil {
		if err := countForOrigin(ctx, tx, *run, count); err != nil || !strings.HasPrefix(run.Origin, AgentOrigin) {
			return err
		}
	}
	if err := countForDay(ctx, tx, tx.Actor.Name, "", ownBudget(tx.Actor), count); err != nil || tx.Actor.Person() {
		return err
	}
	return countForDay(ctx, tx, "", project, *cmp.Or(tx.Roster.Projects[project].DailyBudget, &api.Budget{}), count)
}

// ownBudget bounds a delegate token or a bridge whose member has no limit on tasks. An agent begins with one, so its lack is an owner's word.
func ownBudget(actor call.Actor) api.Budget {
	budget := actor.DailyBudget
	if budget.Tasks == nil && actor.Kind != api.KindAgent {
		budget.Tasks = new(DailyTasks)
	}
	return budget
}

func countForOrigin(ctx context.Context, tx *call.Tx, run call.Fence, count int) error {
	total, err := budgetdb.New(tx).OriginAddTasks(ctx, run.Origin, count)
	if err != nil || total <= maxOriginTasks {
		return err
	}
	member := tx.Actor.Name
	refusal := words.Refuse(api.CodeForbidden, "budget.request_tasks", "limit", maxOriginTasks)
	return toldOnce(refusal, run.Origin, func(tx *call.Tx) {
		tx.Notice(run.Project, run.Task, words.New("notice.task_limit", "member", member, "limit", maxOriginTasks))
	})
}

// countForDay counts for a member or for a project. The row's lock makes writes that run side by side count in turn.
func countForDay(ctx context.Context, tx *call.Tx, member, project string, budget api.Budget, count int) error {
	total, err := budgetdb.New(tx).TaskCountAdd(ctx, budgetdb.TaskCountAddParams{Day: tx.Today(), Member: member, Project: project, Tasks: count})
	if err != nil || budget.Tasks == nil || total <= *budget.Tasks {
		return err
	}
	actor, whose, limit := tx.Actor.Name, cmp.Or(member, project), *budget.Tasks
	refusal := words.Refuse(api.CodeForbidden, "budget.daily_tasks", "budget", whose, "limit", limit, "left", max(0, limit-(total-count)))
	return toldOnce(refusal, tx.Today()+" "+whose, func(tx *call.Tx) {
		tx.Notice(project, "", words.New("notice.task_budget", "member", actor, "budget", whose, "limit", limit))
	})
}

// toldOnce is a refusal of which the feed hears the first for each cause.
func toldOnce(refusal *api.Error, cause string, tell func(tx *call.Tx)) error {
	return &call.Recorded{Refusal: refusal, Record: func(ctx context.Context, tx *call.Tx) error {
		// A row of its own keeps this apart from the limit on wakes.
		first, err := budgetdb.New(tx).OriginStop(ctx, cause+"/tasks")
		if first > 0 {
			tell(tx)
		}
		return err
	}}
}
