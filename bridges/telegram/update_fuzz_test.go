package telegram

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"
)

func FuzzAnyMessageIsReadAndKeepsItsLetters(f *testing.F) {
	for _, fields := range []string{
		`"text":"/task@bot 😀 жирный\nцитата @anna","entities":[{"type":"bold","offset":13,"length":6},{"type":"blockquote","offset":20,"length":12}]`,
		`"caption":"код и ссылка","caption_entities":[{"type":"pre","offset":0,"length":3,"language":"go"},{"type":"text_link","offset":6,"length":6,"url":"https://a.example"}],` +
			`"photo":[{"file_id":"a","width":1}],"reply_to_message":{"message_id":1,"text":"a"},"quote":{"text":"a"},"external_reply":{"origin":{"type":"hidden_user"}}`,
		`"rich_message":{"blocks":[{"type":"heading","size":2,"text":["a",{"type":"bold","text":"b"}]},{"type":"list","items":[{"value":3,"has_checkbox":true,"blocks":[{"text":"c"}]}]},` +
			`{"type":"table","cells":[[{"text":"d","colspan":2,"rowspan":2},{"text":"|"}],[{"text":"e"}]]},{"type":"map"},{"type":"blockquote","blocks":[{"type":"pre","text":"f"}],"credit":"g"}]}`,
		`"poll":{"question":"a","options":[{"text":"b"}]},"forward_origin":{"type":"user","sender_user":{"id":1}}`,
		`"checklist_tasks_done":{"checklist_message":{"checklist":{"tasks":[{"id":1,"text":"a"}]}},"marked_as_done_task_ids":[1]}`,
		`"venue":{"title":"a"},"forward_origin":{"type":"channel"},"paid_media":{"paid_media":[{"type":"video"}]},"reply_to_story":{}`,
	} {
		f.Add(fields, uint8(1), uint8(3))
	}
	kinds := []models.MessageEntityType{"bold", "italic", "code", "pre", "text_link", "blockquote"}
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	f.Fuzz(func(t *testing.T, fields string, offset, length uint8) {
		// The input also serves as a text, under two entities that overlap. Telegram puts none inside a character.
		text := strings.Map(func(r rune) rune { return min(r, 0xFFFD) }, fields)
		read := formatted(text, []models.MessageEntity{
			{Type: kinds[int(offset)%len(kinds)], Offset: int(offset), Length: int(length)},
			{Type: kinds[int(length)%len(kinds)], Offset: int(length) / 2, Length: int(offset)},
		})
		require.Equal(t, letters(text), letters(read.Markdown()))

		data := []byte(`{"update_id":7,"message":{"message_id":2,"from":{"id":3},"chat":{"id":4},` + fields + `}}`)
		if !json.Valid(data) {
			return
		}
		var in update
		require.NoError(t, json.Unmarshal(data, &in), "it would hold up the updates behind it")
		u, _ := (&service{token: "token"}).convert(in, "bot")
		require.True(t, utf8.ValidString(u.Text.Markdown()))
		for _, file := range u.Files {
			require.NotContains(t, file.Name, "/")
		}
	})
}
