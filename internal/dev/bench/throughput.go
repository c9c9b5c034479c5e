package main

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/rig"
)

const clients = 16

// throughputRow is a rate, which must reach a share of its baseline's: the floor, or another row.
type throughputRow struct {
	name, work, baseline string
	target               float64
	crowded              bool
	step                 func(seat, context.Context) error
}

const floorRow = "floor"

var throughputRows = []throughputRow{
	{"take-socket", "`task.take` over WebSocket, against the ordered floor", floorRow, 0.35, false, seat.takeOverSocket},
	{"take-http", "`task.take` over HTTP, against the ordered floor", floorRow, 0.35, false, seat.takeOverHTTP},
	{"take-crowded", "`task.take` past blocked and foreign tasks, against WebSocket", "take-socket", 0.7, true, seat.takeOverSocket},
	{"create", "Create a task, against the ordered floor", floorRow, 0.5, false, seat.create},
	{"list", "List 50 tasks, against the ordered floor", floorRow, 0.8, false, seat.list},
	{"life", "A task's whole life over HTTP, against the ordered floor", floorRow, 0.08, false, seat.life},
}

func throughput(ctx context.Context, l *lab) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	floor, err := l.floor(ctx)
	if err != nil {
		return err
	}
	rows, teams, measures := l.chosenRows(), map[bool]*team{}, map[string]measure{floorRow: floor}
	for _, row := range rows {
		if teams[row.crowded] == nil {
			if teams[row.crowded], err = l.newTeam(ctx, row.crowded); err != nil {
				return err
			}
		}
		measures[row.name] = l.rate(ctx, teams[row.crowded], row)
	}
	m, err := l.interleave(measures)
	if err != nil {
		return err
	}
	for _, row := range rows {
		atLeast(row.work, m[row.name], m[row.baseline], row.target)
	}
	return nil
}

// chosenRows returns the rows that were asked for, with those that are their baselines.
func (l *lab) chosenRows() []throughputRow {
	if l.rows == nil {
		return throughputRows
	}
	needed := map[string]bool{}
	for _, row := range throughputRows {
		if slices.Contains(l.rows, row.name) {
			needed[row.name], needed[row.baseline] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(throughputRows), func(row throughputRow) bool { return !needed[row.name] })
}

// team is the large board with its clients.
type team struct {
	*board
	seats []seat
}

// newTeam serves the large board. A crowded one has half as many tasks
// again, all more urgent, that are blocked or need another agent's capability.
func (l *lab) newTeam(ctx context.Context, crowded bool) (*team, error) {
	template, err := l.seeded(ctx, l.tasks)
	if err != nil {
		return nil, err
	}
	b, err := l.serve(ctx, template)
	if err != nil {
		return nil, err
	}
	if crowded {
		if err := b.crowd(ctx, l.tasks/2); err != nil {
			return nil, err
		}
	}
	agents, err := b.agents(ctx, "agent", clients)
	if err != nil {
		return nil, err
	}
	sockets, err := dial(ctx, agents)
	if err != nil {
		return nil, err
	}
	t, made := &team{board: b}, new(atomic.Int64)
	for i, agent := range agents {
		t.seats = append(t.seats, seat{owner: b.client(rig.OwnerToken), agent: agent, socket: sockets[i], made: made})
	}
	return t, l.settle(ctx, b)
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

// rate measures the steps a second of 16 clients, each waiting for its answer.
// The clock runs until the search index holds all that they wrote.
func (l *lab) rate(ctx context.Context, t *team, row throughputRow) measure {
	return func() (float64, error) {
		if l.rows != nil {
			progress("%s begins, in process %d, on %s", row.name, t.PID(), l.url(t.database))
		}
		var group errgroup.Group
		var steps atomic.Int64
		start := time.Now()
		for _, seat := range t.seats {
			group.Go(func() (err error) {
				for ; err == nil && time.Since(start) < l.period; steps.Add(1) {
					err = row.step(seat, ctx)
				}
				return err
			})
		}
		err := errors.Join(group.Wait(), t.catchUp(ctx))
		return float64(steps.Load()) / time.Since(start).Seconds(), err
	}
}
