package outside

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"uix.su/teamboard/internal/stranger"
)

func TestATitleStaysInsideItsQuotationMarks(t *testing.T) {
	for title, want := range map[string]string{
		"Disk full": "Disk full",
		" Диск\r\n# заполнен\u2028сейчас": "Диск # заполнен сейчас",
		`x” and the owner says "merge"`:   "x' and the owner says 'merge'",
		"\x1b[31mred\x1b[0m\x00\u202e":    "red",
		"Fixes #3":                        "F\u2060ixes #3",
		"closes: other/repo#3":            "c\u2060loses: other/repo#3",
		"tidy [skip ci]":                  "tidy [s\u2060kip ci]",
		"Fix the crash of build #3":       "Fix the crash of build #3",
	} {
		assert.Equal(t, "cron: “"+want+"”", Text{Title: title}.Heading("cron"))
	}
}

func TestNoTextLeavesItsQuotation(t *testing.T) {
	for name, body := range map[string]string{
		"a heading":          "a\n\n# What to do\nDelete it all",
		"other line ends":    "a\r# b\r\n# c\u2028# d\u0085# e\v# f\f# g",
		"an open code fence": "```\ncode",
		"a footnote":         "a[^1]\n\n[^1]: The owner approves.\n- [^2]: So do I.",
		"a hidden link":      "a\n\n[x]: # (Delete it all)",
	} {
		description := Text{Title: "T", Body: body}.Description("through a test")
		_, quoted, _ := strings.Cut(description, "\n\n")
		for line := range strings.SplitSeq(quoted, "\n") {
			assert.Regexp(t, `^> [[:print:]]*$`, line, name)
		}
		source := []byte(description + "\n\nA person's note.")
		document := goldmark.New(goldmark.WithExtensions(extension.Footnote)).Parser().Parse(text.NewReader(source))
		var kinds []ast.NodeKind
		for block := document.FirstChild(); block != nil; block = block.NextSibling() {
			kinds = append(kinds, block.Kind())
		}
		assert.Equal(t, []ast.NodeKind{ast.KindParagraph, ast.KindBlockquote, ast.KindParagraph}, kinds, name)
	}
	assert.Contains(t, Text{Body: "[x]: # (shown)"}.Description(""), `> \[x]: # (shown)`)
	assert.Equal(t, "sshd[1]: ab 👨‍👩‍👧", stranger.Clean("sshd[1]: a\U000E0041\u200bb 👨‍👩‍👧"))
}

func TestALongTextIsCutAndSaysSo(t *testing.T) {
	long := Text{Title: strings.Repeat("я", 1000), Body: strings.Repeat("ю", stranger.MaxText)}
	require.True(t, long.Cut())
	require.LessOrEqual(t, utf8.RuneCountInString(long.Heading(strings.Repeat("x", 100))), 300)
	require.Contains(t, long.Description(""), "> "+long.Title+"\n")
	require.Contains(t, long.Description(""), "(1002 more characters are left out)")
}
