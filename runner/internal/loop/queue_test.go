package loop

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/run"
)

var quiet = slog.New(slog.DiscardHandler)

func TestQueueFillsItsSlotsAndWaitsForThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		var takes atomic.Int32
		var returned atomic.Bool
		queue := Queue{Slots: 2, Take: func(context.Context) (run.Taken, error) {
			takes.Add(1)
			return run.Taken{Run: &api.Run{}}, nil
		}}
		finish := make(chan struct{})
		go func() {
			queue.keepBusy(ctx, quiet, func(run.Taken) { <-finish })
			returned.Store(true)
		}()
		synctest.Wait()
		assert.EqualValues(t, 2, takes.Load())
		finish <- struct{}{}
		synctest.Wait()
		assert.EqualValues(t, 3, takes.Load())

		stop()
		synctest.Wait()
		assert.False(t, returned.Load())
		close(finish)
		synctest.Wait()
		assert.True(t, returned.Load())
		assert.EqualValues(t, 3, takes.Load())
	})
}

func TestQueueAsksOnceASecondAtMost(t *testing.T) {
	for name, answer := range map[string]error{"nothing": nil, "an error": errors.New("refused")} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithTimeout(t.Context(), 4500*time.Millisecond)
			defer stop()
			takes := 0
			Queue{Slots: 3, Take: func(context.Context) (run.Taken, error) {
				takes++
				return run.Taken{}, answer
			}}.keepBusy(ctx, quiet, func(run.Taken) { t.Error("there is no run to perform") })
			assert.Equal(t, 5, takes, name)
		})
	}
}
