package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/dev/rig"
)

const clients = 16

//go:embed floor/*.sql
var floorFiles embed.FS

func throughput(ctx context.Context, l *lab) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	floor, err := l.floor(ctx)
	if err != nil {
		return err
	}
	plain, plainAgents, err := l.withAgents(ctx, false)
	if err != nil {
		return err
	}
	crowded, crowdedAgents, err := l.withAgents(ctx, true)
	if err != nil {
		return err
	}
	plainSockets, err := dial(ctx, plainAgents)
	if err != nil {
		return err
	}
	crowdedSockets, err := dial(ctx, crowdedAgents)
	if err != nil {
		return err
	}
	owners := make([]*client.Client, clients)
	for i := range owners {
		owners[i] = plain.client(rig.OwnerToken)
	}
	var made atomic.Int64
	m, err := l.interleave(map[string]measure{
		"1 floor":        floor,
		"2 take socket":  l.rate(ctx, plain, func(i int) error { return take(ctx, plainSockets[i]) }),
		"3 take crowded": l.rate(ctx, crowded, func(i int) error { return take(ctx, crowdedSockets[i]) }),
		"4 take HTTP":    l.rate(ctx, plain, func(i int) error { return take(ctx, plainAgents[i]) }),
		"5 create": l.rate(ctx, plain, func(i int) error {
			return owners[i].Call(ctx, api.TaskCreate.Name, api.TaskCreateInput{Project: project, Title: title(int(made.Add(1))), Status: api.StatusTodo}, nil)
		}),
		"6 list": l.rate(ctx, plain, func(i int) error {
			return owners[i].Call(ctx, api.TaskList.Name, api.TaskListInput{TaskFilter: api.TaskFilter{Status: []api.Status{api.StatusTodo}}}, nil)
		}),
	})
	if err != nil {
		return err
	}
	atLeast("`task.take` over WebSocket, against the ordered floor", m["2 take socket"], m["1 floor"], 0.4)
	atLeast("`task.take` over HTTP, against the ordered floor", m["4 take HTTP"], m["1 floor"], 0.4)
	atLeast("`task.take` past blocked and foreign tasks, against WebSocket", m["3 take crowded"], m["2 take socket"], 0.7)
	atLeast("Create a task, against the ordered floor", m["5 create"], m["1 floor"], 0.6)
	atLeast("List 50 tasks, against the ordered floor", m["6 list"], m["1 floor"], 0.7)
	return nil
}

func take(ctx context.Context, agent api.Caller) error {
	var taken struct{ Run *struct{} }
	if err := agent.Call(ctx, api.TaskTake.Name, api.TaskTakeInput{}, &taken); err != nil || taken.Run != nil {
		return err
	}
	return errors.New("the ready tasks ran out; raise -tasks or shorten -period")
}

// withAgents serves the large board. A crowded one has half as many tasks
// again, all more urgent, that are blocked or need another agent's capability.
func (l *lab) withAgents(ctx context.Context, crowded bool) (*board, []*client.Client, error) {
	template, err := l.seeded(ctx, l.tasks)
	if err != nil {
		return nil, nil, err
	}
	b, err := l.serve(ctx, template)
	if err != nil {
		return nil, nil, err
	}
	if crowded {
		if err := b.crowd(ctx, l.tasks/2); err != nil {
			return nil, nil, err
		}
	}
	agents, err := b.agents(ctx, "agent", clients)
	if err != nil {
		return nil, nil, err
	}
	return b, agents, l.settle(ctx, b)
}

func (b *board) crowd(ctx context.Context, count int) error {
	if _, err := b.agents(ctx, "specialist", 1, "rust"); err != nil {
		return err
	}
	blocker, err := api.TaskCreate.Call(ctx, b.owner, api.TaskCreateInput{Project: project, Title: "Blocker"})
	if err != nil {
		return err
	}
	return b.plan(ctx, count, func(i int) api.TaskFields {
		if i%2 == 0 {
			return api.TaskFields{Priority: api.Set(0), DependsOn: api.Set([]string{blocker.Key})}
		}
		return api.TaskFields{Priority: api.Set(0), Capabilities: api.Set([]string{"rust"})}
	})
}

// rate measures the calls a second of 16 clients, each waiting for its answer.
func (l *lab) rate(ctx context.Context, b *board, call func(client int) error) measure {
	return func() (float64, error) {
		var group errgroup.Group
		var calls atomic.Int64
		start := time.Now()
		for i := range clients {
			group.Go(func() (err error) {
				for ; err == nil && time.Since(start) < l.period; calls.Add(1) {
					err = call(i)
				}
				return err
			})
		}
		err := group.Wait()
		rate := float64(calls.Load()) / time.Since(start).Seconds()
		// What this run left to index must not slow the next.
		return rate, errors.Join(err, l.awaitIndex(ctx, b))
	}
}

var tpsPattern = regexp.MustCompile(`tps = ([\d.]+)`)

// floor measures PostgreSQL alone: one statement that claims a task and logs that in commit order.
func (l *lab) floor(ctx context.Context) (measure, error) {
	database, err := l.newDatabase(ctx, "template0")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(l.dir, floorFiles); err != nil {
		return nil, err
	}
	run := func(program string, args ...string) ([]byte, error) {
		out, err := exec.CommandContext(ctx, program, append(args, l.url(database))...).CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%s, which comes with PostgreSQL: %w\n%s", program, err, out)
		}
		return out, err
	}
	return func() (float64, error) {
		if _, err := run("psql", "-q", "-v", "ON_ERROR_STOP=1", "-f", filepath.Join(l.dir, "floor", "schema.sql")); err != nil {
			return 0, err
		}
		out, err := run("pgbench", "-n", "-M", "prepared", "-c", strconv.Itoa(clients), "-j", "2",
			"-T", strconv.Itoa(max(1, int(l.period.Seconds()))), "-f", filepath.Join(l.dir, "floor", "ordered.sql"))
		match := tpsPattern.FindSubmatch(out)
		if match == nil {
			return 0, errors.Join(err, errors.New("pgbench printed no rate"))
		}
		return strconv.ParseFloat(string(match[1]), 64)
	}, nil
}
