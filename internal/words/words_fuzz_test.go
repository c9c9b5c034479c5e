package words_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// A runner chooses the wordings that it sends, and a browser its header.
func FuzzAWordingReadsTheSameOnceItIsStored(f *testing.F) {
	f.Add(`{"key":"project.not_found","args":{"project":"{{.x}}"}}`, "ru-RU,ru;q=0.9,en;q=0.8")
	f.Add(`{"key":"join","args":{"with":", ","1":"a","2":"b","2:key":"input.too_wide","2.limit":"5"}}`, "en_US")
	f.Add(`"an earlier version's text"`, "*;q=x\x00\xff")
	f.Fuzz(func(t *testing.T, stored, text string) {
		language := words.Language(text)
		require.Contains(t, []string{api.LangEnglish, api.LangRussian}, language)

		value := words.New("project.not_found", "project", text)
		shown := value.In(language)
		require.Contains(t, shown, strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\ufffd"), "a value is only text")

		var wording, again api.Wording
		if json.Unmarshal([]byte(stored), &wording) != nil {
			return
		}
		encoded, err := json.Marshal(wording)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(encoded, &again))
		require.Equal(t, wording, again)

		phrase := words.From(wording, "In English.")
		joined := words.From(words.Join(" ", value, phrase).Whole(), "")
		for _, language := range []string{api.LangEnglish, api.LangRussian} {
			said := phrase.In(language)
			require.True(t, utf8.ValidString(said))
			require.Equal(t, said, words.From(phrase.Whole(), "").In(language))
			require.True(t, strings.HasPrefix(joined.In(language), value.In(language)))
		}
	})
}
