package mirror

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"uix.su/teamboard/bridges/internal/richtext"
)

func FuzzMentionsTitlesAndFileNames(f *testing.F) {
	f.Add("@Anna, см. `@anna` и [@anna](https://a.example)\n**@anna-b** a@anna")
	f.Add("../" + strings.Repeat("я", 200) + "\u202e.pdf. ")
	f.Add(strings.Repeat("\u095b", 80)) // composing makes two characters of each
	f.Fuzz(func(t *testing.T, said string) {
		said = strings.ToValidUTF8(said, "") // it has come through JSON

		text := richtext.FromMarkdown(said)
		mentioning := mention(text, map[string]string{"anna": "7"})
		require.Equal(t, text.String(), mentioning.String())
		for _, run := range mentioning {
			require.True(t, run.Mention == "" || strings.EqualFold(run.Text, "@anna"), "%q notifies", run.Text)
		}

		title, rest := splitTitle(said)
		require.True(t, utf8.RuneCountInString(title) <= maxTitle && !strings.Contains(title, "\n"))
		require.True(t, rest == strings.TrimSpace(said) || strings.TrimSpace(strings.TrimPrefix(said, title)) == rest, "words are lost")

		// The tracker refuses any other name, and the file with it.
		name := FileName(said, "file")
		require.True(t, filepath.IsLocal(name) && strings.TrimSpace(name) != "" && utf8.ValidString(name), "%q", name)
		require.False(t, strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl), "%q", name)
		require.LessOrEqual(t, len(norm.NFC.String(name)), maxNameBytes)
	})
}
