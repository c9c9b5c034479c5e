package mattermost

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
	double "uix.su/teamboard/internal/double/mattermost"
)

var (
	plainTags = regexp.MustCompile(`</?p>|<br>|</a>|<a href="https?://[^"]*">`)
	notProse  = regexp.MustCompile(`(?s)<code.*?</code>|<[^>]*>`)
	handle    = regexp.MustCompile(`@[\pL\pN_-]`)
)

func FuzzAPostShowsItsWordsAndMentionsNobody(f *testing.F) {
	f.Add("**жирный** `@all` @here &#64;all [a](https://a.example/b_(c)) :smile: <b>\n\n> 1. x\n```go\n@channel\n```")
	f.Add("@bot: task Починить https://a.example/@all\n---\n  a | b")
	f.Add(" /STATUS web")
	squeeze := func(text string) string {
		return strings.Join(strings.Fields(strings.ReplaceAll(text, joiner, "")), "")
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\x00", "")
		plain := render(richtext.Plain(text), nil)
		require.NotContains(t, plainTags.ReplaceAllString(double.HTML(plain), ""), "<", "plain text took a format in %q", plain)
		require.Equal(t, squeeze(text), squeeze(double.Post{Message: plain}.Text()))
		for _, post := range []string{plain, render(richtext.FromMarkdown(text), nil)} {
			require.Empty(t, handle.FindString(notProse.ReplaceAllString(double.HTML(post), " ")), "in %q", post)
		}

		if command, rest, ok := cutCommand(text, "bot"); ok {
			said, isEnd := strings.CutSuffix(text, rest)
			require.True(t, isEnd)
			require.Regexp(t, `(?i)^\s*(@bot:?\s+[!/]?|[!/])`+command+`\s*$`, said)
		}

		offered := offer([]mirror.Button{{Label: "Yes", Data: "1"}, {Label: "✅ Approve", Data: "approve"}})
		if data, ok := offered.byWords(text); ok {
			require.Regexp(t, map[string]string{"1": `^(yes|1)[.!]*$`, "approve": `^approve[.!]*$`}[data], strings.ToLower(squeeze(text)))
		}
	})
}
