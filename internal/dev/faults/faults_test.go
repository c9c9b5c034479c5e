//go:build e2e

package faults

import (
	"cmp"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestE2EThePromisesHoldUnderFaults(t *testing.T) {
	c, random := begin(newWorld(t, build(t)))
	c.torment(random, 2*len(faults))
	c.verify()
}

// begin takes its seed from TEAMBOARD_FAULT_SEED. The seed fixes the faults and each worker's choices, not their timing.
func begin(w *world) (*crowd, *rand.Rand) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("TEAMBOARD_FAULT_SEED"), "1"), 10, 64)
	require.NoError(w.t, err)
	return newCrowd(w, seed), rand.New(rand.NewPCG(seed, 1<<32))
}

// torment goes through every kind of fault before it repeats any.
func (c *crowd) torment(random *rand.Rand, count int) {
	var order []int
	for range count {
		if len(order) == 0 {
			order = random.Perm(len(faults))
		}
		time.Sleep(time.Duration(500+random.IntN(1500)) * time.Millisecond)
		faults[order[0]](c.world, random)
		order = order[1:]
	}
}

func (c *crowd) verify() {
	log := c.finish()
	require.NoError(c.t, c.check(log))
	tasks, expired, fenced := 0, 0, 0
	for _, e := range log {
		if e.Type == api.EventTaskCreated {
			tasks++
		} else if e.Type == api.EventRunEnded && e.Data.Run.EndReason == api.EndExpired {
			expired++
		}
	}
	for _, op := range c.steps {
		if op.Input.(step).lost {
			fenced++
		}
	}
	c.t.Logf("%d tasks, %d events, %d expired leases, %d writes fenced", tasks, len(log), expired, fenced)
	require.NotZero(c.t, fenced, "no holder outlived its lease, so the fence was not tried")
}
