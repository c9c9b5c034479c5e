package richtext_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	rt "uix.su/teamboard/bridges/internal/richtext"
)

func TestFromMarkdown(t *testing.T) {
	for source, want := range map[string]rt.Text{
		"**да** _нет_":                {{Text: "да", Format: rt.Format{Bold: true}}, {Text: " "}, {Text: "нет", Format: rt.Format{Italic: true}}},
		"**`a*b`**":                   rt.Styled("a*b", rt.Format{Code: true}),
		"```go\nx := 1\n```":          rt.Styled("x := 1", rt.Format{Block: true, Language: "go"}),
		"[docs](https://a.example)":   rt.Styled("docs", rt.Format{URL: "https://a.example"}),
		"[me](tg://user?id=1)":        rt.Plain("me (tg://user?id=1)"),
		"[x](javascript:alert(1))":    rt.Plain("x (javascript:alert(1))"),
		"<b>a</b> &amp; \\*":          rt.Plain("<b>a</b> & *"),
		"3. a\n4. b\n   - c\n\n> d":   rt.Plain("3. a\n4. b\n  • c\n\n▎d"),
		"[unused]: https://a.example": rt.Plain("[unused]: https://a.example"),
		"| a |\n|---|\n| b | c |":     rt.Styled("| a |\n|---|\n| b | c |", rt.Format{Block: true}),
	} {
		require.Equal(t, want, rt.FromMarkdown(source), source)
	}
}

func TestSplitReopensACodeBlockAtALineEnd(t *testing.T) {
	code := rt.Format{Block: true, Language: "go"}
	parts := rt.Limits{Units: 12, Marks: 10}.Split(rt.FromMarkdown("```go\none()\ntwo()\n  three()\n```"))
	require.Equal(t, []rt.Text{rt.Styled("one()\ntwo()", code), rt.Styled("  three()", code)}, parts)
}

func TestSplitKeepsCharactersWhole(t *testing.T) {
	for _, character := range []string{"👩‍👩‍👧", "🇷🇸", "и\u0306", "👍🏽"} {
		parts := rt.Limits{Units: 11, Marks: 10}.Split(rt.Plain(strings.Repeat(character, 20)))
		count := 0
		for _, part := range parts {
			require.Empty(t, strings.ReplaceAll(part.String(), character, ""))
			count += strings.Count(part.String(), character)
		}
		require.Equal(t, 20, count)
	}
}

func TestMarkdownReadsBackAsTheSameText(t *testing.T) {
	for _, source := range []string{
		"**bold** and *italic* ~~gone~~ snake_case @coder",
		"`` a`b `` [label](https://a.example/x)",
		"see\n\n````sh\necho ```\n````\n\ndone",
	} {
		require.Equal(t, source, rt.FromMarkdown(source).Markdown())
	}
}
