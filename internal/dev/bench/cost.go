package main

import (
	"context"
	"errors"
	"time"
)

// cost is what one piece of work takes, with all that it sets off.
type cost struct {
	// queries are the server's round trips to the database.
	queries float64
	// answered is the time until the work's call returned, and indexed until the search index had caught up.
	answered, indexed time.Duration
}

// costOf counts round trips from the start of work until the log stands still, the index has
// caught up and the server is as quiet as before. What an idle server does meanwhile is taken off.
func (b *board) costOf(ctx context.Context, work func() error) (spent cost, err error) {
	if err := b.catchUp(ctx); err != nil {
		return spent, err
	}
	m := &meter{board: b, began: time.Now()}
	var rates []float64
	for range 4 {
		rate, err := m.next(ctx)
		if err != nil {
			return spent, err
		}
		rates = append(rates, rate)
	}
	idle, before, start := quantile(rates[1:], 0.5), *m, time.Now()

	if err := work(); err != nil {
		return spent, err
	}
	spent.answered = time.Since(start)
	err = b.catchUp(ctx)
	spent.indexed = time.Since(start)
	for deadline := time.Now().Add(5 * time.Minute); err == nil; err = b.catchUp(ctx) {
		last := *m
		rate, err := m.next(ctx)
		switch {
		case err != nil:
			return spent, err
		case m.head == last.head && m.indexed == m.head && last.second > before.second && rate <= idle+1:
			// The quiet second itself is left out, since it could only add noise.
			spent.queries = last.queries - before.queries - idle*float64(last.second-before.second)
			return spent, nil
		case time.Now().After(deadline):
			return spent, errors.New("the server did not become quiet")
		}
	}
	return spent, err
}

// meter reads a server at whole seconds from its start, so that the server's
// periodic looks at the database fall equally often into each interval.
type meter struct {
	board *board
	began time.Time

	// The latest reading.
	second        int
	queries       float64
	head, indexed int64
}

// next waits for a reading, and returns the queries a second since the one before.
func (m *meter) next(ctx context.Context) (rate float64, err error) {
	last := *m
	m.second = int(time.Since(m.began).Seconds()) + 1
	time.Sleep(time.Until(m.began.Add(time.Duration(m.second) * time.Second)))
	metrics, err := m.board.Metrics(ctx)
	if err != nil {
		return 0, err
	}
	var counted bool
	if m.queries, counted = metrics["teamboard_db_queries_total"]; !counted {
		return 0, errors.New("the server does not count its queries")
	}
	m.head, m.indexed, err = m.board.positions(ctx)
	return (m.queries - last.queries) / float64(m.second-last.second), err
}
