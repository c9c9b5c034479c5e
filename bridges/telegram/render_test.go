package telegram

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/bridges/telegram/telegramtest"
)

var markup = []string{
	"*", "**", "***", "_", "__", "~~", "`", "``", "\n```\n", "\n```go\n", "\n~~~", "\n", "\n\n", "\r\n", " ", "  \n", "\t",
	"\n# ", "\n> ", "\n> > ", "\n- ", "\n  - ", "\n1. ", "\n    ", "\n---\n", "\n===\n", "\n| ", " | ", "[", "]", "![", "](", ")",
	"](https://example.com/a)", "](tg://user?id=1)", "]: ", ` "`, "<", ">", "<b>", "</b>", "\n<div>", "<!--", "-->", "\n<script>",
	"&amp;", "&", "\\", "@owner", "<https://example.com>", "\x00", "\xff",
}

var letters = []string{"слово", "Ёжик", "👩‍👩‍👧", "😀", "🇷🇸", "и\u0306", "漢字", "𝒳"}

func TestAnyMarkdownRendersToAcceptedPartsWithNoTextLost(t *testing.T) {
	split := 0
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 5))
		var source strings.Builder
		for range random.IntN(1 << random.IntN(13)) {
			switch n := random.IntN(1000); {
			case n == 0:
				source.WriteString(strings.Repeat(letters[random.IntN(len(letters))], 2500))
			case n < 500:
				source.WriteString(letters[random.IntN(len(letters))])
			default:
				source.WriteString(markup[random.IntN(len(markup))])
			}
		}
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			if checkRendering(t, source.String()) > 1 {
				split++
			}
		})
	}
	require.Greater(t, split, 20, "the generator must reach the splitter")
}

func FuzzRendering(f *testing.F) {
	f.Add("# Итог\n**жирный `код`** [ссылка](https://example.com \"имя\") 😀\n```go\nпечать()\n```")
	f.Add(strings.Repeat("*я* ", 300))
	f.Add("[](https://example.com/путь) ![`а`](б)\n\n> - ```в\n\n<div>г")
	f.Fuzz(func(t *testing.T, source string) { checkRendering(t, source) })
}

// checkRendering uses that Markdown's syntax is all ASCII: every other visible character is text.
func checkRendering(t *testing.T, source string) (parts int) {
	whole := richtext.FromMarkdown(source)
	var joined, shown strings.Builder
	for _, part := range messageLimits.Split(whole) {
		require.NoError(t, telegramtest.CheckText(part.String(), entities(part)))
		joined.WriteString(part.String())
		parts++
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	require.Equal(t, squeeze(whole.String()), squeeze(joined.String()), "splitting changed the text")

	shown.WriteString(joined.String())
	for _, run := range whole {
		shown.WriteString(run.URL)
	}
	missing := map[rune]int{}
	for _, r := range source {
		missing[r]++
	}
	for _, r := range shown.String() {
		missing[r]--
	}
	for r, count := range missing {
		if r > unicode.MaxASCII && r != unicode.ReplacementChar && !unicode.IsSpace(r) {
			require.LessOrEqual(t, count, 0, "%q was lost from %q", r, source)
		}
	}
	return parts
}

func TestEntitiesReadBackAsTheSameText(t *testing.T) {
	text := richtext.FromMarkdown("😀 **да** [тут](https://example.com) `x`\n```go\ny\n```")
	require.Equal(t, text, formatted(text.String(), entities(text)))
}
