package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/rig"
)

const (
	retentionDays = 30
	writers       = 4
)

// compaction times writes with retention off and on in turn, then lets it finish and compares the year's insights.
func (l *lab) compaction(ctx context.Context, b *board) error {
	insights := func() (api.Figures, error) {
		all, err := api.BoardInsights.Call(ctx, b.owner, api.BoardInsightsInput{Days: yearDays + 1})
		all.Total.CostUSD = float64(int64(all.Total.CostUSD*100 + 0.5)) // the order of a sum varies
		return all.Total, err
	}
	before, err := insights()
	if err != nil {
		return err
	}
	times := map[int][]float64{}
	var state api.Retention
	for range l.rounds {
		for _, days := range []int{0, retentionDays} {
			began, err := api.RetentionUpdate.Call(ctx, b.owner, api.RetentionUpdateInput{Days: days})
			if err != nil {
				return err
			}
			sample, err := l.timeWrites(ctx, b)
			if err != nil {
				return err
			}
			if state, err = api.RetentionGet.Call(ctx, b.owner, api.Empty{}); err != nil {
				return err
			}
			if days > 0 && (state.RemovedEvents == began.RemovedEvents || compacted(state)) {
				return errors.New("compaction did not last through a measurement; give it more events")
			}
			times[days] = append(times[days], sample...)
		}
	}
	off, on := times[0], times[retentionDays]
	within("A write during compaction, p95, against none", quantile(on, 0.95), quantile(off, 0.95), 1.5, "ms")
	beside("The longest such write", slices.Max(on), slices.Max(off), "ms")

	for start := time.Now(); !compacted(state); time.Sleep(time.Second) {
		if state, err = api.RetentionGet.Call(ctx, b.owner, api.Empty{}); err != nil {
			return err
		}
		if compacted(state) {
			progress("compaction ended %.0f s later; the database takes %d MiB", time.Since(start).Seconds(), state.DatabaseBytes>>20)
		}
	}
	after, err := insights()
	row("The year's insights after compaction", fmt.Sprintf("%d events removed | | | unchanged", state.RemovedEvents), reflect.DeepEqual(before, after))
	return err
}

// compacted allows a day for the time that the benchmark itself takes.
func compacted(state api.Retention) bool {
	return state.CompactedTo != nil && time.Since(*state.CompactedTo) < (retentionDays+1)*24*time.Hour
}

// timeWrites has a few clients create tasks, which shares the board's lock, and send messages, which takes it alone.
func (l *lab) timeWrites(ctx context.Context, b *board) ([]float64, error) {
	var group errgroup.Group
	times := make([][]float64, writers)
	end := time.Now().Add(l.period)
	for w := range writers {
		c := b.client(rig.OwnerToken)
		group.Go(func() (err error) {
			for i := 0; err == nil && time.Now().Before(end); i++ {
				start := time.Now()
				if i%2 == 0 {
					err = c.Call(ctx, api.TaskCreate.Name, api.TaskCreateInput{Project: project, Title: title(i)}, nil)
				} else {
					err = c.Call(ctx, api.ChatSend.Name, api.ChatSendInput{Project: project, Text: title(i)}, nil)
				}
				times[w] = append(times[w], milliseconds(time.Since(start)))
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(times...), errors.Join(err, b.catchUp(ctx))
}
