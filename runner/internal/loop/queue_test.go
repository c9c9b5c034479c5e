package loop

import (
	"context"
	"errors"
	"fmt"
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
		finish, duties := make(chan struct{}), NewDuties(Duty{Slots: 2})
		q := queue{slots: (*Duty).taskSlots, perform: func(*Duty, run.Taken) { <-finish }, take: func(context.Context, *Duty) (run.Taken, error) {
			takes.Add(1)
			return run.Taken{Run: &api.Run{}}, nil
		}}
		go func() {
			q.keepBusy(ctx, quiet, duties)
			returned.Store(true)
		}()
		expect := func(count int, why string) {
			synctest.Wait()
			assert.EqualValues(t, count, takes.Load(), why)
		}
		expect(2, "at the start")
		finish <- struct{}{}
		expect(3, "a slot is free")
		duties.Set(Duty{Slots: 3})
		expect(4, "a slot was added")
		duties.Set(Duty{Slots: 2})
		finish <- struct{}{}
		expect(4, "the free slot was taken away")

		stop()
		synctest.Wait()
		assert.False(t, returned.Load())
		close(finish)
		expect(4, "it has stopped")
		assert.True(t, returned.Load())
	})
}

func TestQueueAsksOnceASecondAtMost(t *testing.T) {
	for name, answer := range map[string]error{"nothing": nil, "an error": errors.New("refused")} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithTimeout(t.Context(), 4500*time.Millisecond)
			defer stop()
			takes := 0
			queue{slots: (*Duty).taskSlots, take: func(context.Context, *Duty) (run.Taken, error) {
				takes++
				return run.Taken{}, answer
			}}.keepBusy(ctx, quiet, NewDuties(Duty{Slots: 3}))
			assert.Equal(t, 5, takes, name)
		})
	}
}

func TestRunThatArrivesAfterAReloadGoesByTheNewDuty(t *testing.T) {
	works, reviews := Wants{Kinds: []api.RunKind{api.RunWork}}, Wants{Kinds: []api.RunKind{api.RunReview}}
	strong := Kinds{Work: map[string]run.Kind{"": Kinds{}, "strong": Kinds{}}}
	for name, c := range map[string]struct {
		next Duty
		want string
	}{
		"it still fits":       {Duty{Slots: 5, Wants: works, Kinds: strong}, "performed with 5 slots"},
		"the agent is gone":   {Duty{}, "given back"},
		"the profile is gone": {Duty{Slots: 5, Wants: works, Kinds: Kinds{Work: map[string]run.Kind{"": Kinds{}}}}, "given back"},
		"it now reviews":      {Duty{Slots: 5, Wants: reviews, Kinds: strong}, "given back"},
		"it is now routed":    {Duty{Slots: 5, Wants: Wants{Kinds: works.Kinds, RoutedOnly: true}, Kinds: strong}, "given back"},
	} {
		ctx, stop := context.WithCancel(t.Context())
		duties, got := NewDuties(Duty{Slots: 1, Wants: works, Kinds: strong}), ""
		queue{
			slots: (*Duty).taskSlots,
			take: func(context.Context, *Duty) (run.Taken, error) {
				duties.Set(c.next)
				stop()
				return run.Taken{Run: &api.Run{Kind: api.RunWork}, Task: &api.Task{Profile: "strong"}}, nil
			},
			perform:  func(duty *Duty, _ run.Taken) { got = fmt.Sprint("performed with ", duty.Slots, " slots") },
			giveBack: func(*Duty, run.Taken) { got = "given back" },
		}.keepBusy(ctx, quiet, duties)
		assert.Equal(t, c.want, got, name)
	}
}
