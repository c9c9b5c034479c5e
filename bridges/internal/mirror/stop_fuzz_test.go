package mirror

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func FuzzStopAndRevertTakeAWholeKeyAndLoseNoWord(f *testing.F) {
	for _, said := range []string{"", "web-12: it\n broke\x00 login", "@Coder, wait", "coder", "@ x", "WEB-1,сломано", "the WEB-1 one", "\u212aB-1"} {
		f.Add(said)
	}
	members := []api.Member{{Name: "coder"}}
	letters := func(text string) []string {
		return strings.FieldsFunc(strings.ReplaceAll(text, "\x00", ""), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	f.Fuzz(func(t *testing.T, said string) {
		said = strings.ToValidUTF8(said, "") // it has come through JSON
		what, why := splitStop(said, members)
		key, reason := splitRevert(said)
		for _, parts := range [][2]string{{what, why}, {key, reason}} {
			require.Equal(t, letters(said), letters(parts[0]+" "+parts[1]), "a word is lost or cut in two")
			require.True(t, utf8.ValidString(parts[1]) && !strings.ContainsAny(parts[1], "\x00\n") && parts[1] == strings.TrimSpace(parts[1]), "%q", parts[1])
		}
		require.Regexp(t, `^([A-Za-z][A-Za-z0-9]{1,9}-[0-9]+)?$`, key)
		if what != "" && !strings.Contains(said, "@") && !strings.EqualFold(what, "coder") {
			require.Equal(t, what, key, "the commands name different tasks")
		}

		// Whatever follows a key and its punctuation, both commands find that key, and the same reason.
		for _, mark := range []string{"", ",", ":", ".", "!"} {
			what, why = splitStop("Web-7"+mark+" x"+said, members)
			key, reason = splitRevert("Web-7" + mark + " x" + said)
			require.Equal(t, []string{"Web-7", "Web-7", why}, []string{what, key, reason})
		}
	})
}
