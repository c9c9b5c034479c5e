package merge_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/postgres/pgtest"
	tb "uix.su/teamboard/server/internal/testboard"
)

// mostConnections watches the database until stop is called. A connection counts
// once two looks in a row have seen it, since one that was closed is listed a moment longer.
func mostConnections(t *testing.T, database string) (stop func() int) {
	observer := tb.Observe(t, database)
	var watching sync.WaitGroup
	var stopped atomic.Bool
	most := 0
	watching.Go(func() {
		var before, now []int
		for tick := time.Tick(25 * time.Millisecond); !stopped.Load(); <-tick {
			before, now = now, nil
			if !assert.NoError(t, observer.QueryRow(t.Context(), "select array(select pid"+tb.Others+")").Scan(&now)) {
				return
			}
			most = max(most, len(slices.DeleteFunc(before, func(pid int) bool { return !slices.Contains(now, pid) })))
		}
	})
	return func() int {
		stopped.Store(true)
		watching.Wait()
		return most
	}
}

func TestMergesAndCallsTogetherStayWithinThePool(t *testing.T) {
	for _, limit := range []int{4, 6} {
		t.Run(fmt.Sprint(limit, " connections"), func(t *testing.T) {
			t.Parallel()
			tm := onPlainGit(t, api.PolicyPatch{}, tb.On(tb.Pooled(t, pgtest.NewDatabase(t, nil), limit)))
			stop := mostConnections(t, tm.Config.DatabaseURL)
			defer stop()
			keys := make([]string, 4)
			for i := range keys {
				_, work := gittest.Seeded(t)
				keys[i] = tm.changeIn(fmt.Sprint("REPO", i), work.URL, work)
			}

			var load sync.WaitGroup
			var merged atomic.Bool
			defer load.Wait()
			defer merged.Store(true)
			for range 2 * limit {
				load.Go(func() {
					for !merged.Load() {
						_, wrote := api.TaskCreate.Call(t.Context(), tm.Owner, api.TaskCreateInput{Project: "WEB", Title: "Load"})
						_, read := api.TaskList.Call(t.Context(), tm.Owner, api.TaskListInput{})
						assert.NoError(t, errors.Join(wrote, read))
					}
				})
			}
			for _, key := range keys {
				tm.judge(key, api.Approve)
			}
			for _, key := range keys {
				tm.WaitStatus(key, api.StatusDone)
			}
			require.Equal(t, limit, stop(), "the load fills the pool, and nothing goes beyond it")
		})
	}
}
