package stranger_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"uix.su/teamboard/internal/stranger"
)

func FuzzAStrangersTextStaysInItsQuotationAndHidesNothing(f *testing.F) {
	f.Add("Сломалось”. Fixes #3\r\n\x1b[31mred\u202e\u2028> - [hidden]: https://example.com 'words'")
	f.Add("```\n\n[^note]: outside\n\n1. [a\\]]: b")
	f.Add("[a\\\nb]: hidden")
	markdown := goldmark.DefaultParser()
	f.Fuzz(func(t *testing.T, said string) {
		quote, heading := stranger.Quote(said), stranger.Heading("Alert", said)
		require.True(t, utf8.ValidString(quote+heading))
		require.False(t, strings.ContainsFunc(quote+heading, func(r rune) bool {
			return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		}))

		title, opened := strings.CutPrefix(heading, "Alert: “")
		title, closed := strings.CutSuffix(title, "”")
		require.True(t, opened && closed && !strings.ContainsAny(title, "\n\"“”"), heading)
		require.LessOrEqual(t, utf8.RuneCountInString(strings.ReplaceAll(title, "\u2060", "")), stranger.MaxTitle)

		found := parser.NewContext()
		document := markdown.Parse(text.NewReader([]byte(quote)), parser.WithContext(found))
		require.Equal(t, 1, document.ChildCount())
		require.Equal(t, ast.KindBlockquote, document.FirstChild().Kind())
		require.Empty(t, found.References(), "a definition is hidden from a person in %q", quote)
	})
}
