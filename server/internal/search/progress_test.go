package search

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestHowLongASearchWaitsForTheIndex(t *testing.T) {
	t.Parallel()
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		// Each pass takes so long. One that began before the search has run for a while, and does not reach its head.
		pass, running time.Duration
		behind        int64
		want          time.Duration
	}{
		"the index is current":         {pass: 5 * ms},
		"something was just written":   {pass: 5 * ms, behind: 1, want: 5 * ms},
		"an earlier pass is under way": {pass: 5 * ms, running: 2 * ms, behind: 1, want: 8 * ms},
		"a few events are slow":        {pass: time.Minute, behind: 10, want: patience},
		"they have been slow for long": {pass: time.Minute, running: 2 * patience, behind: 10},
		"an import has just ended":     {pass: time.Minute, behind: farBehind + 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const indexed = 100
				p, head, stop := newProgress(), indexed+c.behind, make(chan struct{})
				defer close(stop)
				pass := func(reached int64) {
					if p.begin(indexed) {
						select {
						case <-time.After(c.pass):
							p.end(reached)
						case <-stop:
						}
					}
				}
				go func() {
					if c.running > 0 {
						pass(indexed)
					}
					select {
					case <-p.wake:
						pass(head)
					case <-stop:
					}
				}()
				time.Sleep(c.running)
				began := time.Now()
				p.await(t.Context(), indexed, head)
				require.Equal(t, c.want, time.Since(began))
			})
		})
	}
}

func TestIndexingGoesOnAfterARestoreHasShortenedTheLog(t *testing.T) {
	t.Parallel()
	p := newProgress()
	p.end(100)
	require.False(t, p.begin(100))
	require.True(t, p.begin(40))
}
