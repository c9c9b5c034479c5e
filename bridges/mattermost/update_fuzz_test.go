package mattermost

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzACommandIsForTheBotAndACursorIsReadBack(f *testing.F) {
	for _, said := range []string{"!task WEB Mend it\nnow", " /STOP", "@Board: status WEB", "@board stop doing that", "@other !stop", "stop"} {
		f.Add(said, int64(1700000000000), int64(3))
	}
	f.Fuzz(func(t *testing.T, said string, at, offers int64) {
		if command, rest, ok := cutCommand(said, "board"); ok {
			head, whole := strings.CutSuffix(said, rest)
			require.True(t, whole, "the arguments are changed")
			opening := strings.Join(strings.Fields(strings.ToLower(head)), " ")
			require.Regexp(t, `^(@board:? [!/]?|[!/])`+command+`$`, opening)
		}
		command, rest, ok := cutCommand("!task x"+said, "board")
		require.Equal(t, []any{"task", "x" + said, true}, []any{command, rest, ok})

		for _, room := range []string{"", "4xp9fdt77pncbef59f4k1qe83o"} {
			written := placeAt(at)
			written.room, written.offers, written.inRoom.at = room, offers, at-offers
			read, ok := placeOf(written.cursor())
			require.True(t, ok)
			require.Equal(t, written, read)
		}
	})
}
