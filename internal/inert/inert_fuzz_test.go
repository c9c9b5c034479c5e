package inert_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/inert"
)

// order is the plainest form of each thing that a forge obeys.
var order = regexp.MustCompile(`(?i)(?:^|[\s(\[])(?:@[a-z0-9]|(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?):? (?:[\w.-]+/[\w.-]+)?[#!]\d)` +
	`|\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]|skip-checks: ?true`)

func FuzzNoOrderIsLeftAndNoWordIsChanged(f *testing.F) {
	f.Add("Fixes #1, closes: acme/web!2 (@anna) [skip ci]\nskip-checks: true")
	f.Add("пишите на a@example.com, https://example.com/@anna и resolves https://example.com/a/b/issues/3")
	f.Fuzz(func(t *testing.T, text string) {
		got := inert.Text(text)
		require.Empty(t, order.FindString(got))
		require.Equal(t, text, inert.Outside(text, func(int) bool { return true }))
		if utf8.ValidString(text) {
			require.True(t, utf8.ValidString(got))
			require.Equal(t, strings.ReplaceAll(text, "\u200b", ""), strings.ReplaceAll(got, "\u200b", ""))
		}
	})
}
