//go:build soak

package authority

import "testing"

// Allow gives models an act despite every protection, until the test ends. The test must not be parallel.
func Allow(t *testing.T, act Act) {
	t.Helper()
	before, listed := acts[act]
	acts[act] = HasCommand | InPlan | BeforeCommand | AboveCommand
	t.Cleanup(func() {
		if acts[act] = before; !listed {
			delete(acts, act)
		}
	})
}
