package richtext_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	rt "uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/dev/alloctest"
)

func TestMarkdownThatWouldCostTooMuchStaysPlain(t *testing.T) {
	var stairs strings.Builder
	for i := range 40 {
		stairs.WriteString(strings.Repeat("\t", i) + "- a\n")
	}
	for name, source := range map[string]string{
		"delimiters":      strings.Repeat("*a* ", 3000),
		"nested lists":    strings.Repeat("- ", 100_000) + "a",
		"numbered lists":  strings.Repeat("1. ", 50_000) + "a",
		"nested quotes":   strings.Repeat(">", 100) + "a",
		"stairs":          stairs.String(),
		"lines":           strings.Repeat("a\n", 100_000),
		"code spans":      strings.Repeat("`a` ", 50_000),
		"links that open": strings.Repeat("[a](", 3000) + strings.Repeat("a", 200_000),
	} {
		source = "**bold**\n\n" + source
		var text rt.Text
		alloctest.AtMost(t, 4, func() { text = rt.FromMarkdown(source) })
		require.Equal(t, rt.Plain(source), text, name)
	}
}

func TestLongOrdinaryMarkdownIsFormatted(t *testing.T) {
	source := "**bold**\n\n" + strings.Repeat("- ", 40) + "\n\n" +
		strings.Repeat("- one `a`\n  1. two\n     > three [link](https://a.example)\n\n```\n"+strings.Repeat(" ", 100)+"code\n```\n", 500)
	require.Equal(t, rt.Bold("bold")[0], rt.FromMarkdown(source)[0])
}
