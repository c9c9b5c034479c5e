package executor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/excerpt"
	"uix.su/teamboard/internal/mask"
)

func TestALogPastTheLimitKeepsItsEndsAndNoPartOfASecret(t *testing.T) {
	const limit, secret = 400_001, "QRSTUVWXYZ"
	for lines, cut := range map[int]bool{20_000: false, 100_000: true} {
		o := newOutput(limit)
		for i := range lines {
			fmt.Fprintf(o, "%d %s\n", i, secret)
		}
		log := o.masked(mask.New(secret))
		require.True(t, strings.HasPrefix(log, "0 [secret]\n") && strings.HasSuffix(log, fmt.Sprintf("\n%d [secret]\n", lines-1)))
		require.False(t, strings.ContainsAny(log, secret))
		require.LessOrEqual(t, len(log), limit)
		require.Equal(t, cut, strings.Contains(log, excerpt.Gap))
		require.Equal(t, cut, strings.Count(log, "\n") < lines)
	}
}
