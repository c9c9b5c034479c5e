package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"uix.su/teamboard/api"
)

// fanout compares the cost of one change that touches many tasks with the same at a tenth of the size.
// Counts of queries hardly vary, so each is taken once.
func fanout(ctx context.Context, l *lab) error {
	for _, c := range []struct {
		work    string
		size    int
		prepare func(*board, context.Context, int) (change, error)
	}{
		{"Finish a task with %d dependents", l.tasks / 20, (*board).finishing},
		{"Cancel a task with %d descendants", l.tasks / 20, (*board).cancelling},
		{"Tighten the policy of %d tasks in review", l.tasks / 100, (*board).tightening},
		{"Ease the policy of %d tasks in review, which accepts them", l.tasks / 100, (*board).easing},
	} {
		var costs []cost
		for _, size := range []int{c.size, c.size / 10} {
			progress(c.work, size)
			b, err := l.emptyBoard(ctx)
			if err != nil {
				return err
			}
			change, err := c.prepare(b, ctx, size)
			if err != nil {
				return err
			}
			spent, err := l.measureChange(ctx, b, change)
			if err != nil {
				return fmt.Errorf(c.work+": %w", size, err)
			}
			costs = append(costs, spent)
			l.stopServers()
		}
		work, large, small := fmt.Sprintf(c.work, c.size), costs[0], costs[1]
		within(work+", against a tenth of the size", large.queries, small.queries, 2, "queries")
		beside("The same, until it is answered", milliseconds(large.answered), milliseconds(small.answered), "ms")
		beside("The same, until it is indexed", milliseconds(large.indexed), milliseconds(small.indexed), "ms")
	}
	return nil
}

// change is one call, and the number of tasks that it must bring to a state.
type change struct {
	call    func() error
	tasks   int
	reached func(api.Task) bool
}

// measureChange also reads every task, before and after, so that work left undone cannot pass as cheap.
func (l *lab) measureChange(ctx context.Context, b *board, c change) (cost, error) {
	if err := b.expect(ctx, 0, c.reached); err != nil {
		return cost{}, fmt.Errorf("beforehand: %w", err)
	}
	if err := l.settle(ctx, b); err != nil {
		return cost{}, err
	}
	spent, err := b.costOf(ctx, c.call)
	if err != nil {
		return spent, err
	}
	return spent, b.expect(ctx, c.tasks, c.reached)
}

func (b *board) expect(ctx context.Context, want int, reached func(api.Task) bool) error {
	found, in := 0, api.TaskListInput{Page: api.Page{Limit: api.MaxLimit}}
	for more := true; more; more = in.Cursor != "" {
		page, err := api.TaskList.Call(ctx, b.owner, in)
		if err != nil {
			return err
		}
		for _, task := range page.Items {
			if reached(task) {
				found++
			}
		}
		in.Cursor = page.NextCursor
	}
	if found != want {
		return fmt.Errorf("%d tasks are in the new state, and %d should be", found, want)
	}
	return nil
}

func (b *board) finishing(ctx context.Context, dependents int) (change, error) {
	blocker, err := b.inReview(ctx, 1)
	if err != nil {
		return change{}, err
	}
	return change{
		call: func() error { return approve(ctx, b.owner, blocker) }, tasks: dependents,
		reached: func(t api.Task) bool { return t.Status == api.StatusTodo && len(t.WaitingFor) == 0 },
	}, b.plan(ctx, dependents, func(int) api.TaskFields { return api.TaskFields{DependsOn: api.Set([]string{blocker.Key})} })
}

// cancelling gives a task children that have nine children each.
func (b *board) cancelling(ctx context.Context, descendants int) (change, error) {
	root, err := api.TaskCreate.Call(ctx, b.owner, api.TaskCreateInput{Project: project, Title: "Root", Status: api.StatusTodo})
	if err != nil {
		return change{}, err
	}
	err = b.plan(ctx, descendants, func(i int) api.TaskFields {
		if i%10 == 0 {
			return api.TaskFields{Parent: api.Set(root.Key)}
		}
		return api.TaskFields{Parent: api.Set(strconv.Itoa(i - i%10))}
	})
	return change{
		call: func() error {
			return b.owner.Call(ctx, api.TaskMove.Name, api.TaskMoveInput{Task: root.Key, Status: api.StatusCancelled}, nil)
		},
		tasks: 1 + descendants, reached: func(t api.Task) bool { return t.Status == api.StatusCancelled },
	}, err
}

func (b *board) tightening(ctx context.Context, tasks int) (change, error) {
	_, err := b.inReview(ctx, tasks)
	return change{
		call: b.setPolicy(ctx, api.PolicyPatch{Checks: api.Set([]string{command})}), tasks: tasks,
		reached: func(t api.Task) bool {
			return slices.ContainsFunc(t.WaitingFor, func(wait api.Wait) bool { return wait.Code == api.WaitCheck })
		},
	}, err
}

func (b *board) easing(ctx context.Context, tasks int) (change, error) {
	_, err := b.inReview(ctx, tasks)
	return change{
		call: b.setPolicy(ctx, api.PolicyPatch{HumanApprovals: api.Set(0)}), tasks: tasks,
		reached: func(t api.Task) bool { return t.Status == api.StatusDone },
	}, err
}

func (b *board) setPolicy(ctx context.Context, policy api.PolicyPatch) func() error {
	return func() error {
		return b.owner.Call(ctx, api.ProjectUpdate.Name, api.ProjectUpdateInput{Project: project, ProjectFields: api.ProjectFields{Policy: api.Set(policy)}}, nil)
	}
}

// inReview adds tasks that an agent has submitted and that wait for a person, and returns the last.
func (b *board) inReview(ctx context.Context, count int) (last api.Task, err error) {
	agents, err := b.agents(ctx, "author", 1)
	if err == nil {
		err = b.plan(ctx, count, func(int) api.TaskFields { return api.TaskFields{} })
	}
	for i := 0; i < count && err == nil; i++ {
		var run string
		if run, err = take(ctx, agents[0]); err == nil {
			last, err = submit(ctx, agents[0], run)
		}
	}
	return last, err
}
