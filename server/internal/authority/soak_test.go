//go:build soak

package authority_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/authority"
)

// It is not parallel, since it changes the table that every server of this process reads.
func TestSoakThePromisesAreSeenToBreakWithoutARule(t *testing.T) {
	// Each rule has the seed to begin with. A new field deals other calls, so later seeds are tried as well.
	for act, first := range map[authority.Act]uint64{
		authority.Cancel: 3, authority.Start: 18, authority.RiskSkipping: 3, authority.DropGuard: 4, authority.ReuseWaiver: 12, authority.Reframe: 29,
	} {
		t.Run(string(act), func(t *testing.T) {
			authority.Allow(t, act)
			// Many short games, since a long one uses up what there is to break.
			var broken error
			for seed := first; seed < first+80 && broken == nil; seed++ {
				// A test of its own ends each game's server before the next begins.
				t.Run(fmt.Sprint(seed), func(t *testing.T) { broken = newGame(t, seed).play(300) })
				t.Logf("seed %d: %v", seed, broken)
			}
			require.Regexp(t, "parked command|changed the command|approved plan|close it unapproved|what a person required|under a waiver|out of the feature", broken)
		})
	}
}
