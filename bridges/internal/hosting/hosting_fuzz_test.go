package hosting_test

import (
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/internal/hosting"
)

func FuzzALogsTailIsItsLastLinesWithoutStamps(f *testing.F) {
	f.Add("go test\nпровал\x00\n2026-01-02T03:04:05Z printed by the job\n", uint16(20))
	f.Add(strings.Repeat("я", 50)+" token\xff", uint16(7))
	f.Fuzz(func(t *testing.T, printed string, room uint16) {
		const token = "token"
		limit, log := int(room)+1, "\ufeff"
		for line := range strings.Lines(printed + "\n") {
			log += "2026-01-02T03:04:05.1234567Z " + line
		}
		tail, err := hosting.LogTail(iotest.HalfReader(strings.NewReader(log)), limit)
		require.NoError(t, err)
		require.LessOrEqual(t, len(tail), limit)

		line := hosting.Printable(printed, token)
		require.True(t, !strings.Contains(line, token) && !strings.Contains(line, "\n") && utf8.RuneCountInString(line) <= 500, "%q", line)
		for _, text := range []string{tail, line, hosting.Storable(printed)} {
			require.True(t, utf8.ValidString(text) && !strings.Contains(text, "\x00"), "%q cannot be stored", text)
		}

		if whole := printed + "\n"; hosting.Storable(whole) == whole {
			dropped, isEnd := strings.CutSuffix(whole, tail)
			require.True(t, isEnd, "%q", tail)
			require.Equal(t, len(whole) > limit, dropped != "")
			require.True(t, dropped == "" || strings.HasSuffix(dropped, "\n") || strings.Count(tail, "\n") == 1, "%q begins in mid-line", tail)
		}
	})
}
