//go:build soak

package merge_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSoakWhatLandsIsWhatWasApproved(t *testing.T) {
	minutes, err := strconv.Atoi(cmp.Or(os.Getenv("TEAMBOARD_SOAK_MINUTES"), "30"))
	require.NoError(t, err)
	for end := time.Now().Add(time.Duration(minutes) * time.Minute); time.Now().Before(end) && !t.Failed(); {
		seed := rand.Uint64N(1e9)
		t.Run(fmt.Sprint(seed), func(t *testing.T) { tryHistory(t, seed) })
	}
}
