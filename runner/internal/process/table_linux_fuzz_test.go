package process

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// A process chooses its own name, and must not hide behind it from the sweep that ends a run.
func FuzzNoNameHidesAProcessOrItsParent(f *testing.F) {
	f.Add("sh", uint32(1), false)
	f.Add("a) Z 1 (\n", uint32(4194304), false)
	f.Add(") S 1 ", uint32(7), true)
	f.Fuzz(func(t *testing.T, name string, parent uint32, zombie bool) {
		state := map[bool]string{true: "Z", false: "S"}[zombie]
		found, alive := parentIn(fmt.Appendf(nil, "42 (%s) %s %d 42 42 0 -1 4194304\n", name, state, parent))
		require.Equal(t, !zombie, alive)
		require.True(t, zombie || found == int(parent), "the parent is %d", found)

		_, alive = parentIn(fmt.Appendf(nil, "42 (%s)", name))
		require.False(t, alive, "a line without a state")
	})
}
