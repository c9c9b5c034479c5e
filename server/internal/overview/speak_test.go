package overview

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestRussianCountsAgree(t *testing.T) {
	for count, opening := range map[int]string{
		1: "Завершена 1 задача:", 2: "Завершены 2 задачи:", 5: "Завершено 5 задач:", 11: "Завершено 11 задач:",
		21: "Завершена 21 задача:", 112: "Завершено 112 задач:", 1024: "Завершены 1024 задачи:",
	} {
		text := speak(api.Digest{Finished: api.DigestGroup{Count: count, Items: []api.DigestItem{{Title: "Вход"}}}}, api.LangRussian)
		require.True(t, strings.HasPrefix(text, opening), text)
	}
}

func TestARecordingWithoutWordsIsNotQuoted(t *testing.T) {
	wordless := api.DigestItem{Reason: string(api.InboxMention), Member: "owner"}
	require.Equal(t, "a recording of owner’s has no words", speaker(api.LangEnglish).wanted(wordless))
}

func TestDaysSurviveASkippedMidnight(t *testing.T) {
	havana, err := time.LoadLocation("America/Havana")
	require.NoError(t, err)
	var days []string
	for _, start := range dayStarts(time.Date(2024, 3, 11, 9, 0, 0, 0, havana), 3) {
		days = append(days, start.Format("02 15:04"))
	}
	require.Equal(t, []string{"09 00:00", "10 01:00", "11 00:00"}, days)
}

func TestShorteningDropsMarkupAndNoneOfACommand(t *testing.T) {
	for text, want := range map[string]string{
		"```sh\nrm -r **/*.jpg # old\n```": "rm -r **/*.jpg # old",
		"## Run `ls *a*` **now**, *да*":    "Run ls *a* now, да",
		"Is 2 * 3 * 4 right in C# too?":    "Is 2 * 3 * 4 right in C# too?",
	} {
		require.Equal(t, want, shorten(text))
		asked := api.InboxItem{Kind: api.InboxPermission, Ask: &api.Ask{ID: "ask_1", From: "coder", Text: text}}
		require.Equal(t, want, itemTitle(needed(asked)))
	}
}
