package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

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
	defer b.End(syscall.SIGTERM)
	if _, err := api.ProjectCreate.Call(ctx, b.owner, api.ProjectCreateInput{Key: project, Name: "Load"}); err != nil {
		return "", err
	}
	if err := b.plan(ctx, tasks, func(i int) api.TaskFields { return api.TaskFields{Priority: api.Set(1 + i/16%4)} }); err != nil {
		return "", err
	}
	l.filled[tasks] = b.database
	return b.database, l.settle(ctx, b)
}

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
	if err := l.awaitIndex(ctx, b); err != nil {
		return err
	}
	return execute(ctx, l.url(b.database), "vacuum analyze", "checkpoint")
}

func (l *lab) awaitIndex(ctx context.Context, b *board) error {
	conn, err := pgx.Connect(ctx, l.url(b.database))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for behind := true; behind && err == nil; time.Sleep(100 * time.Millisecond) {
		// A search indexes the last few events, which the server would leave for later.
		err = errors.Join(b.owner.Call(ctx, api.BoardSearch.Name, map[string]string{"q": "absent"}, nil),
			conn.QueryRow(ctx, "select s.seq < h.seq from search_position s, log_head h").Scan(&behind))
	}
	return err
}
