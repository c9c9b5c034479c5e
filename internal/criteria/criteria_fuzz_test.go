package criteria_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/criteria"
)

func FuzzNoCriterionIsLost(f *testing.F) {
	f.Add("# Done when\n- [ ] it builds\n  - on a Mac\n2) тесты идут\r\n\r\nAnd also:\n* this\n```\n- code\n```\n\nLast")
	f.Add(strings.Repeat("- a\n", criteria.Most+2))
	f.Fuzz(func(t *testing.T, text string) {
		all := criteria.Split(text)
		require.LessOrEqual(t, len(all), criteria.Most)
		for _, criterion := range all {
			require.True(t, criterion != "" && criterion == strings.TrimSpace(criterion), "%q", criterion)
		}

		// An x may be a tick, and a heading or a line with a colon may only introduce a list.
		letters := func(text string) string {
			return strings.Map(func(r rune) rune {
				if !unicode.IsLetter(r) || r == 'x' || r == 'X' {
					return -1
				}
				return r
			}, text)
		}
		var needed strings.Builder
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !strings.HasSuffix(line, ":") {
				needed.WriteString(line + "\n")
			}
		}
		kept := letters(strings.Join(all, "\n"))
		require.True(t, within(letters(needed.String()), kept), "words are lost: %q", all)
		require.True(t, within(kept, letters(text)), "words are added: %q", all)
	})
}

// within reports whether whole has the letters of part, in their order.
func within(part, whole string) (found bool) {
	for _, r := range part {
		if _, whole, found = strings.Cut(whole, string(r)); !found {
			return false
		}
	}
	return true
}
