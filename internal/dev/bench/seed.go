package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
)

const project = "LOAD"

var words = strings.Fields(`export report invoice search login cache queue index upload billing theme chart
	отчёт выгрузка поиск оплата каталог корзина доставка профиль`)

func title(i int) string {
	return fmt.Sprintf("%s %s item%d", words[i%len(words)], words[i/len(words)%len(words)], i)
}

// seeded returns a database with this many ready tasks, made through the API.
func (l *lab) seeded(ctx context.Context, tasks int) (string, error) {
	if database := l.filled[tasks]; database != "" {
		return database, nil
	}
	progress("seeding %d tasks", tasks)
	b, err := l.serve(ctx, "template0")
	if err != nil {
		return "", err
	}
	defer b.stop()
	if _, err := api.ProjectCreate.Call(ctx, b.owner, api.ProjectCreateInput{Key: project, Name: "Load", ProjectFields: api.ProjectFields{DailyBudget: ample}}); err != nil {
		return "", err
	}
	if err := b.plan(ctx, tasks, func(i int) api.TaskFields { return api.TaskFields{Priority: api.Set(1 + i/16%4)} }); err != nil {
		return "", err
	}
	l.filled[tasks] = b.database
	return b.database, l.settle(ctx, b)
}

func (l *lab) emptyBoard(ctx context.Context) (*board, error) {
	template, err := l.seeded(ctx, 0)
	if err != nil {
		return nil, err
	}
	return l.serve(ctx, template)
}

// plan adds tasks in todo. Their refs are their numbers, and reach within each 500.
func (b *board) plan(ctx context.Context, count int, fields func(i int) api.TaskFields) error {
	const batch = 500
	for first := 0; first < count; first += batch {
		in := api.TaskPlanInput{Project: project, Status: api.StatusTodo}
		for i := first; i < min(count, first+batch); i++ {
			in.Tasks = append(in.Tasks, api.PlannedTask{Ref: strconv.Itoa(i), Title: title(i), TaskFields: fields(i)})
		}
		if err := b.owner.Call(ctx, api.TaskPlan.Name, in, nil); err != nil {
			return err
		}
	}
	return nil
}

// withHistory serves a seeded board whose log is padded to ten events a task:
// one message and eight updates. They are inserted directly, since the API
// would take a quarter of an hour over a million.
func (l *lab) withHistory(ctx context.Context, tasks int) (*board, error) {
	template, err := l.seeded(ctx, tasks)
	if err != nil {
		return nil, err
	}
	b, err := l.serve(ctx, template)
	if err != nil {
		return nil, err
	}
	progress("adding the history of %d tasks", tasks)
	err = execute(ctx, l.url(b.database), `
		insert into events
		select (select seq from log_head) + row_number() over (order by e.seq, n), case when n = 9 then 'message' else 'task_updated' end,
			now(), e.actor, '', e.project, e.task,
			case when n = 9 then jsonb_build_object('text', 'A word on ' || (e.data->'task'->>'title')) else e.data end
		from events e, generate_series(1, 9) n where e.type = 'task_created';
		update log_head set seq = (select max(seq) from events)`)
	if err != nil {
		return nil, err
	}
	return b, l.settle(ctx, b)
}

// settle lets the search index catch up, and does the upkeep that the floor's own schema gets.
func (l *lab) settle(ctx context.Context, b *board) error {
	if err := b.catchUp(ctx); err != nil {
		return err
	}
	return execute(ctx, l.url(b.database), "vacuum analyze", "checkpoint")
}
