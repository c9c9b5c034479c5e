package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"uix.su/teamboard/api"
)

const callsPerSample = 100

// scale compares what a person waits for on the large board with the same on one a tenth of its size.
func scale(ctx context.Context, l *lab) error {
	screens := []struct {
		name  string
		ratio float64
		open  func(b *board, task int) error
	}{
		{"Board page", 1.5, func(b *board, _ int) error { return b.openBoard(ctx) }},
		{"Task", 1.5, func(b *board, task int) error {
			key := fmt.Sprint(project, "-", task)
			return errors.Join(b.owner.Call(ctx, api.TaskGet.Name, api.TaskInput{Task: key}, nil),
				b.owner.Call(ctx, api.EventList.Name, api.EventListInput{Task: key}, nil))
		}},
		{"Feed page", 1.5, func(b *board, task int) error {
			return b.owner.Call(ctx, api.EventList.Name, api.EventListInput{Project: project, Before: int64(task) * 10}, nil)
		}},
		{"Search", 3, func(b *board, task int) error { return b.search(ctx, task) }},
	}
	measures := map[string]measure{}
	for size, tasks := range map[string]int{" large": l.tasks, " small": l.tasks / 10} {
		b, err := l.withHistory(ctx, tasks)
		if err != nil {
			return err
		}
		for _, screen := range screens {
			measures[screen.name+size] = p95(tasks, func(task int) error { return screen.open(b, task) })
		}
	}
	m, err := l.interleave(measures)
	if err != nil {
		return err
	}
	for _, screen := range screens {
		within(screen.name+", p95, against a tenth of the size", m[screen.name+" large"], m[screen.name+" small"], screen.ratio, "ms")
	}
	return nil
}

// p95 measures a call about one of so many tasks, chosen at random.
func p95(tasks int, open func(task int) error) measure {
	random := rand.New(rand.NewPCG(1, 2))
	return func() (float64, error) {
		times := make([]float64, callsPerSample)
		for i := range times {
			start := time.Now()
			if err := open(1 + random.IntN(tasks)); err != nil {
				return 0, err
			}
			times[i] = milliseconds(time.Since(start))
		}
		return quantile(times, 0.95), nil
	}
}

// search looks for a common word, a rare one, two words or a prefix.
func (b *board) search(ctx context.Context, task int) error {
	queries := []string{words[task%len(words)], fmt.Sprint("item", task-1), words[task%7] + " " + words[12+task%8], "expo"}
	return b.owner.Call(ctx, api.BoardSearch.Name, map[string]string{"q": queries[task%len(queries)]}, nil)
}

// openBoard reads the counts and the first page of each column.
func (b *board) openBoard(ctx context.Context) error {
	err := b.owner.Call(ctx, api.TaskCount.Name, api.TaskCountInput{TaskFilter: api.TaskFilter{Project: project}}, nil)
	for _, column := range [][]api.Status{{api.StatusBacklog}, {api.StatusTodo, api.StatusRejected}, {api.StatusInProgress}, {api.StatusInReview}, {api.StatusDone}} {
		in := api.TaskListInput{TaskFilter: api.TaskFilter{Project: project, Status: column}}
		if column[0] == api.StatusDone {
			in.Order = "updated"
		}
		err = errors.Join(err, b.owner.Call(ctx, api.TaskList.Name, in, nil))
	}
	return err
}
