package erase

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func FuzzErasedWordsAreFoundWhereTheyAreRepeated(f *testing.F) {
	f.Add("export KEY=a1b2c3d4e5f6g7\nэто \"длинная\" строка с паролем", "> > это\nYou said: ")
	f.Add("> npm test", "\n")
	f.Fuzz(func(t *testing.T, said, other string) {
		said, other = strings.TrimSpace(strings.ToValidUTF8(said, "")), strings.ToValidUTF8(other, "")
		erased := newErasedText("", said)
		if !erased.foundIn(other) && !strings.Contains(other, ">") {
			require.Equal(t, other, erased.strip(other), "somebody else's words are changed")
		}
		if utf8.RuneCountInString(said) < minText || len(said) > maxWhole || strings.ContainsAny(said, api.Elision) {
			return
		}
		escaped, _ := json.Marshal(said)
		for _, form := range []string{said, string(escaped[1 : len(escaped)-1])} {
			repeat := other + form + other
			require.True(t, erased.foundIn(repeat))
			for _, left := range []string{erased.strip(repeat), erased.stripRecord(repeat)} {
				require.NotContains(t, left, form)
				require.True(t, utf8.ValidString(left))
			}
		}
	})
}

// At a cost that grew with the square of its length, this would take hours.
func TestALongLineThatRepeatsItselfIsErased(t *testing.T) {
	line := strings.Repeat("a", 8<<20)
	require.Equal(t, "("+api.Elision+")", eliding([]string{line, line}).Replace("("+line+")"))
}
