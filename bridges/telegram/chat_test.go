package telegram_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server/servertest"
)

func TestTheChatIsMirroredBothWaysWithoutEchoes(t *testing.T) {
	w, _ := linkedWorld(t, false)
	w.Todo("WEB", "Вход", api.TaskFields{})
	said := w.say(api.ChatSendInput{Task: "WEB-1", Text: "😀 @owner, **готово**"})
	post := w.tg.Await("готово")
	require.Equal(t, "coder · WEB-1\n😀 @owner, готово", post.Text)
	require.Contains(t, post.Entities, models.MessageEntity{Type: "text_link", Offset: 17, Length: 6, URL: "tg://user?id=1"})
	require.Contains(t, post.Entities, models.MessageEntity{Type: "bold", Offset: 25, Length: 6})

	written := w.tg.Write(group, owner, models.Message{Text: "спасибо go vet", ReplyToMessage: &post.Message,
		Entities: []models.MessageEntity{{Type: "code", Offset: 8, Length: 6}}})
	heard := w.heard("спасибо `go vet`")
	require.Equal(t, []any{"owner", "telegram", "WEB-1", said.Seq, []string{"coder"}},
		[]any{heard.Actor, heard.Via, heard.Task, heard.Data.ReplyTo, heard.Data.Wakes})

	w.write(guest, "@coder сделай, и ты @Boss_TG")
	fromGuest := w.heard("@coder сделай, и ты @owner")
	require.Equal(t, "Гость", fromGuest.Data.Guest)
	require.Empty(t, fromGuest.Data.Wakes)

	written.Entities = nil
	w.tg.Edit(written, "большое спасибо")
	edit := w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventMessageEdited })
	require.Equal(t, []any{heard.Seq, "большое спасибо"}, []any{edit.Data.Edits, edit.Data.Text})
	servertest.Do(t, w.coder, api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: "почти готово"})
	require.Equal(t, post.ID, w.tg.Await("почти готово").ID)

	w.say(api.ChatSendInput{ReplyTo: heard.Seq, Task: "WEB-1", Text: "пожалуйста"})
	require.Equal(t, written.ID, w.tg.Await("пожалуйста").RepliesTo)
	require.NotContains(t, w.posted(), "спасибо")
	require.NotContains(t, w.posted(), "сделай")
}

func TestFilesTravelBothWays(t *testing.T) {
	w, _ := linkedWorld(t, false)
	for name, sent := range map[string]struct {
		from    models.User
		message models.Message
	}{
		"photo.jpg":    {owner, models.Message{Photo: []models.PhotoSize{{FileID: "small"}, {FileID: w.tg.AddFile([]byte("photo.jpg"))}}}},
		"voice.ogg":    {guest, models.Message{Voice: &models.Voice{FileID: w.tg.AddFile([]byte("voice.ogg"))}}},
		"_отчёт 1.pdf": {owner, models.Message{Document: &models.Document{FileID: w.tg.AddFile([]byte("_отчёт 1.pdf")), FileName: "../отчёт 1.pdf"}}},
	} {
		w.tg.Write(group, sent.from, sent.message)
		event := w.WaitEvent(func(e api.Event) bool {
			return len(e.Data.Attachments) == 1 && strings.HasSuffix(e.Data.Attachments[0].Path, name)
		})
		content, err := w.Owner.Attachment(t.Context(), event.Data.Attachments[0].ID)
		require.NoError(t, err)
		stored, err := io.ReadAll(content)
		require.NoError(t, err)
		require.NoError(t, content.Close())
		require.Equal(t, name, string(stored))
	}
	w.tg.Write(group, owner, models.Message{Caption: "дамп", Document: &models.Document{FileID: w.tg.AddFile(make([]byte, 20<<20+1)), FileName: "big.bin"}})
	w.heard("дамп\n\n📎 big.bin (not copied; open it in the chat app)")

	for name, kind := range map[string][2]string{
		"shot.png": {"\x89PNG\r\n\x1a\n", "sendPhoto"}, "note.ogg": {"OggS\x00\x02", "sendVoice"}, "plan.md": {"# План", "sendDocument"},
	} {
		file, err := w.coder.Upload(t.Context(), "WEB", name, strings.NewReader(kind[0]), client.UploadOptions{Attachment: true})
		require.NoError(t, err)
		w.say(api.ChatSendInput{Project: "WEB", Text: "файл", Attachments: []string{file.ID}})
		post := w.tg.Await(name)
		require.Equal(t, []string{kind[1], kind[0]}, []string{post.Method, string(post.Content)})
	}
}

func TestEachProjectHasATopicInAForum(t *testing.T) {
	w, _ := linkedWorld(t, true)
	w.say(api.ChatSendInput{Text: "всем"})
	w.say(api.ChatSendInput{Project: "WEB", Text: "о проекте"})
	require.Empty(t, w.tg.Await("всем").Topic)
	post := w.tg.Await("о проекте")
	require.Equal(t, "WEB · WEB", post.Topic)

	w.tg.Write(group, owner, models.Message{Text: "в теме", MessageThreadID: post.MessageThreadID})
	heard := w.heard("в теме")
	require.Equal(t, []any{"WEB", int64(0)}, []any{heard.Project, heard.Data.ReplyTo})

	w.tg.DeleteTopic(group, post.MessageThreadID)
	w.say(api.ChatSendInput{Project: "WEB", Text: "снова"})
	require.Greater(t, w.tg.Await("снова").MessageThreadID, post.MessageThreadID)
}

func TestARefusedMessageCostsOnlyItself(t *testing.T) {
	w, stop := linkedWorld(t, false)
	stop()
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if strings.Contains(r.FormValue("text"), "poison") || strings.Contains(r.FormValue("entities"), "bad.example") {
			return &telegramtest.Failure{Code: http.StatusBadRequest, Description: "Bad Request: no"}
		}
		return nil
	})
	for _, text := range []string{"one", "two", "poison", "[three](https://bad.example)", "four", "five"} {
		w.say(api.ChatSendInput{Text: text})
	}
	w.start(group)
	w.tg.Await("five")
	require.Regexp(t, `(?s)one.*two.*could not be shown.*three.*four.*five`, w.posted())
}

func TestAPackOfThreadsIsAnsweredByQuoteAndCallsOvertakeIt(t *testing.T) {
	w, stop := linkedWorld(t, false)
	stop()
	for i := 1; i <= 6; i++ {
		w.say(api.ChatSendInput{Task: w.Todo("WEB", "Задача", api.TaskFields{}).Key, Text: fmt.Sprint("отчёт ", i)})
	}
	servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: w.take("WEB-1"), Text: "Можно?"})
	w.start(group)
	pack := w.tg.Await("отчёт 1", "отчёт 6")
	require.Contains(t, w.tg.Posts()[0].Text, "Можно?")
	w.tg.Write(group, owner, models.Message{Text: "про это", ReplyToMessage: &pack.Message, Quote: &models.TextQuote{Text: "отчёт 3"}})
	require.Equal(t, "WEB-3", w.heard("про это").Task)
	w.reply(owner, pack, "про всё")
	require.Empty(t, w.heard("про всё").Task)
}

func TestRoutineChangesShareADigestAndFailuresDoNot(t *testing.T) {
	w, _ := linkedWorld(t, false)
	w.Todo("WEB", "Вход", api.TaskFields{})
	digest := w.tg.Await("Changes", "WEB-1 Вход — created")
	require.True(t, digest.Silent)
	run := w.take("WEB-1")
	require.Equal(t, digest.ID, w.tg.Await("WEB-1 Вход — in progress, coder").ID)
	servertest.Do(t, w.coder, api.RunEnd, api.RunEndInput{RunWrite: run, EndReason: api.EndFailed, Reason: "нет места"})
	require.False(t, w.tg.Await("coder failed · WEB-1", "нет места").Silent)
}

func TestTheOwnerChoosesTypesAndQuietHours(t *testing.T) {
	w, stop := linkedWorld(t, false)
	now := time.Now()
	w.configure(stop, api.BridgeUpdateInput{Types: api.Set([]api.EventType{api.EventTaskCreated, api.EventAskCreated}),
		Quiet: api.Set(api.QuietHours{From: now.Add(-time.Hour).Format("15:04"), To: now.Add(3 * time.Hour).Format("15:04")})})
	w.say(api.ChatSendInput{Text: "болтовня"})
	servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: w.take(w.Todo("WEB", "Вход", api.TaskFields{}).Key), Text: "Спите?"})
	require.True(t, w.tg.Await("Спите?").Silent)
	w.tg.Await("Changes")
	require.NotContains(t, w.posted(), "болтовня")
}
