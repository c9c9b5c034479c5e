package rights

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// check takes a few queries, however many tasks and Asks it is given.
func check(ctx context.Context, tx *call.Tx, in api.RightsCheckInput) (out api.CheckedRights, err error) {
	if out.Tasks, err = onTasks(ctx, tx, in.Tasks, in.Why); err != nil {
		return out, err
	}
	out.Asks, err = onAsks(ctx, tx, in.Asks)
	return out, err
}

// card is a task with all that the rules need to judge it, so that none of them reads.
type card struct {
	*task.Task
	set     *task.Set
	authors []string
}

func onTasks(ctx context.Context, tx *call.Tx, names []string, why string) (map[string]api.TaskRights, error) {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = strings.ToUpper(strings.TrimSpace(name))
	}
	set := task.Open(tx)
	tasks, err := set.Load(ctx, keys)
	if err != nil {
		return nil, err
	}
	tasks = slices.DeleteFunc(tasks, func(t *task.Task) bool { return !tx.Actor.Sees(t.Project) })
	authors, err := review.Authors(ctx, tx, tasks)
	if err != nil {
		return nil, err
	}
	if err := review.LoadReverts(ctx, set, tasks); err != nil {
		return nil, err
	}
	rights := make(map[string]api.TaskRights, len(tasks))
	for _, t := range tasks {
		c, needs := card{t, set, authors[t.Key]}, set.Policy(t)
		rights[t.Key] = api.TaskRights{
			May:        allowed(tx, t.Project, taskActions, c),
			DoneWaives: !t.Status().Closed() && (needs.HumanApprovals+needs.AgentApprovals+len(needs.Checks) > 0 || needs.CI),
			WhyNot:     whyNot(tx, t.Project, taskActions, c, why),
		}
	}
	return rights, nil
}

var taskActions = []action[card]{
	{"edit", api.TaskUpdate.Spec, editing(api.TaskFields{Priority: api.Set(0)})},
	{"assign", api.TaskAssign.Spec, editing(api.TaskFields{Assignee: api.Set("")})},
	{"set_feature", api.TaskUpdate.Spec, editing(api.TaskFields{Feature: api.Set(true)})},
	{"set_parent", api.TaskUpdate.Spec, func(tx *call.Tx, c card) error {
		return cmp.Or(editing(api.TaskFields{Parent: api.Set("")})(tx, c), authority.MayMove(tx.Actor, parentless))
	}},
	{"add_subtask", api.TaskCreate.Spec, func(_ *call.Tx, c card) error { return c.set.MayAddSubtask(c.Task) }},
	{"take", api.TaskTake.Spec, func(_ *call.Tx, c card) error {
		return cmp.Or(authority.MayWriteTo(c.set.Tx.Roster, c.Project), dispatch.MayTake(c.set, c.Task))
	}},
	{"submit", api.TaskSubmit.Spec, holding},
	{"release", api.TaskRelease.Spec, holding},
	{"approve", api.TaskReview.Spec, judging(api.Approve)},
	{"reject", api.TaskReview.Spec, judging(api.Reject)},
	{"retry_check", api.CheckRetry.Spec, func(_ *call.Tx, c card) error { return review.MayRetry(c.set, c.Task) }},
	{"revert", api.TaskRevert.Spec, func(_ *call.Tx, c card) error { return review.MayRevert(c.set, c.Task) }},
	{"move_backlog", api.TaskMove.Spec, moving(api.StatusBacklog)},
	{"move_todo", api.TaskMove.Spec, moving(api.StatusTodo)},
	{"move_done", api.TaskMove.Spec, moving(api.StatusDone)},
	{"move_cancelled", api.TaskMove.Spec, moving(api.StatusCancelled)},
}

// parentless is a task that has left its parent, which asks the least that any move does.
var parentless = authority.Subject{Task: authority.Task{Task: api.Task{Status: api.StatusBacklog}}}

func editing(fields api.TaskFields) func(*call.Tx, card) error {
	return func(_ *call.Tx, c card) error {
		return c.set.MayUpdate(c.Task, api.TaskUpdateInput{TaskFields: fields})
	}
}

// holding stands for the fence, which admits only a live run of the caller's.
func holding(tx *call.Tx, c card) error {
	if c.Holder != tx.Actor.Name {
		return words.Refuse(api.CodeConflict, "rights.not_held", "task", c.Key)
	}
	return nil
}

func judging(verdict api.Verdict) func(*call.Tx, card) error {
	return func(tx *call.Tx, c card) error { return review.MayJudge(tx, c.Task, verdict, c.Revision, c.authors) }
}

func moving(to api.Status) func(*call.Tx, card) error {
	return func(_ *call.Tx, c card) error { return c.set.MayMove(c.Task, to) }
}

func onAsks(ctx context.Context, tx *call.Tx, ids []string) (map[string]api.AskRights, error) {
	asks, err := ask.Load(ctx, tx, ids)
	rights := make(map[string]api.AskRights, len(asks))
	for _, a := range asks {
		if !tx.Actor.Sees(a.Project) {
			continue
		}
		refused := func(answer string) bool {
			return cmp.Or(tx.Actor.MayCall(api.AskAnswer.Spec), authority.MayWriteTo(tx.Roster, a.Project), authority.MayAnswer(tx.Actor, tx.Roster, a, answer)) != nil
		}
		rights[a.ID] = api.AskRights{Answer: !refused(""), Options: slices.DeleteFunc(append([]string{}, a.Options...), refused)}
	}
	return rights, err
}
