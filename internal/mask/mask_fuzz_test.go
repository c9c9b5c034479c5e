package mask_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/mask"
)

// In a text, \x01 and \x02 stand for the two secrets, and \x03 and \x04 for the halves of the first.
func FuzzNoSecretIsShownHoweverItArrives(f *testing.F) {
	f.Add("key=\x01 и \x02\x03", "hunter2-hunter2", "hunter2-hunter2-more", uint8(3))
	f.Add("https://anna:\x02@example.com \x03\x04 token: abc123def", "пароль\"один\"", "aaaaaaaa", uint8(0))
	f.Add("\x03\x00\x04", "hunter2-hunter2", "", uint8(0)) // UTF-16 has a NUL after each of these letters
	f.Fuzz(func(t *testing.T, text, first, second string, chunk uint8) {
		text = strings.NewReplacer("\x01", first, "\x02", second, "\x03", first[:len(first)/2], "\x04", first[len(first)/2:]).Replace(text)
		// No variable holds a NUL, and the others could be spelled by what stands for a secret or for a broken byte.
		secrets := slices.DeleteFunc([]string{first, second}, func(s string) bool { return len(s) < 8 || strings.ContainsAny(s, "\x00[]\ufffd") })
		m := mask.New(secrets...)
		whole := m.Text(text)
		for _, secret := range secrets {
			require.NotContains(t, whole, secret)
		}

		var streamed, settled, tail string
		for piece := range slices.Chunk([]rune(text), int(chunk)+1) {
			settled, tail = m.Split(tail + string(piece))
			streamed += m.Text(settled)
		}
		require.Equal(t, m.Text(string([]rune(text))), streamed+m.Text(tail))

		// A token of a known form is hidden wherever it stands.
		const token = "ghp_0123456789abcdefghijABCDEFGHIJ"
		middle := min(int(chunk), len(text))
		likely := mask.Likely(text[:middle] + " " + token + " " + text[middle:])
		require.LessOrEqual(t, strings.Count(likely, token), strings.Count(strings.ReplaceAll(text, "\x00", ""), token))
		for _, shown := range []string{whole, likely} {
			require.True(t, utf8.ValidString(shown) && !strings.Contains(shown, "\x00"), "%q cannot be stored", shown)
		}
	})
}
