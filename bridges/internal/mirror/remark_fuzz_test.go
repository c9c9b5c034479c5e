package mirror

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/internal/words"
)

// These two are how the tracker finds mentions.
var (
	trackersCode    = regexp.MustCompile("(?s)```.*?(?:```|$)|`[^`\n]*`")
	trackersMention = regexp.MustCompile(`(?:^|[^\pL\pN@./])@[A-Za-z]`)
)

func FuzzAQuotationCallsNobodyAndCanBeUnwrapped(f *testing.F) {
	f.Add("@anna, см. `@b` и@c\n> (@d)\n```\n@e\n```@f", "Анна (.*)")
	f.Fuzz(func(t *testing.T, said, origin string) {
		said = strings.ReplaceAll(strings.ToValidUTF8(said, ""), "\u2060", "")
		require.Equal(t, said, strings.ReplaceAll(richtext.MuteQuotes(said, true), "\u2060", ""))

		quote := stranger.Quote(said)
		muted := richtext.MuteQuotes(quote, false)
		require.Empty(t, trackersMention.FindString(trackersCode.ReplaceAllString(muted, " ")), "in %q", muted)
		require.Equal(t, trackersCode.FindAllString(quote, -1), trackersCode.FindAllString(muted, -1), "code is changed")

		for _, language := range []string{api.LangEnglish, api.LangRussian} {
			heading := words.New("room.passed_on", "person", "anna", "origin", stranger.Line("a"+origin)).In(language)
			text, wasPassedOn := unwrap(api.Event{Data: api.EventData{Guest: "guest", Text: heading + "\n\n" + quote}})
			require.True(t, wasPassedOn)
			require.Equal(t, strings.TrimSpace(stranger.Body(said)), text)
		}
	})
}
