package richtext_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/internal/richtext"
)

// The bridges' own targets take Markdown to each service. This one takes the way back, on which code must stay as it was typed.
func FuzzCodeSurvivesMarkdownAndAnyCut(f *testing.F) {
	f.Add("a `b` **c** [d]", "go", uint8(3))
	f.Add("```\n> - печать(\"😀\")\n\n~~~", "c++", uint8(20))
	f.Fuzz(func(t *testing.T, code, language string, room uint8) {
		code = strings.TrimSpace(strings.NewReplacer("\r", "", "\x00", "").Replace(strings.ToValidUTF8(code, "")))
		if code == "" || len(code) > 2000 {
			return
		}
		limits := richtext.Limits{Units: int(room) + 2, Marks: int(room)%5 + 4}
		squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
		var joined string
		for _, part := range limits.Split(richtext.FromMarkdown(code)) {
			require.True(t, limits.Fits(part))
			joined += part.String()
		}
		require.Equal(t, squeeze(richtext.FromMarkdown(code).String()), squeeze(joined))

		// A text that is too costly to parse comes back whole, without formats.
		read := func(text richtext.Text, is func(richtext.Run) bool) {
			source, found := text.Markdown(), ""
			back := richtext.FromMarkdown(source)
			for _, run := range back {
				if is(run) {
					found += run.Text
				}
			}
			if back.String() != source || len(source) < 60 {
				require.Contains(t, found, code, "written as %q", source)
				require.True(t, strings.HasSuffix(back.String(), "after") && !is(back[len(back)-1]), "it does not end in %q", source)
			}
		}
		block := richtext.Styled(code, richtext.Format{Block: true, Language: language})
		read(richtext.Join("", richtext.Plain("before"), block, richtext.Plain("after")), func(run richtext.Run) bool { return run.Block })
		if !strings.Contains(code, "\n") {
			span := richtext.Styled(code, richtext.Format{Code: true})
			read(richtext.Join(" ", richtext.Plain("before"), span, richtext.Plain("after")), func(run richtext.Run) bool { return run.Code })
		}
	})
}
