// Package alloctest holds code to a budget of memory.
package alloctest

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// AtMost fails the test if the process allocates more than so many MiB while fn runs, freed or not.
// Every goroutine counts, so the test must not be a parallel one.
func AtMost(t testing.TB, mib int, fn func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	fn()
	runtime.ReadMemStats(&after)
	require.LessOrEqual(t, float64(after.TotalAlloc-before.TotalAlloc)/(1<<20), float64(mib), "MiB allocated")
}
