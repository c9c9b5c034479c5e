package telegram_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

func TestAnEditLeavesNoOldWordsInTheRoom(t *testing.T) {
	w, stop := linkedWorld(t, false)
	long := func(word string, lines int) string { return strings.Repeat(word+" is the word\n", lines) }
	stop() // so that the short ones are packed
	shrinks, grows := w.say(api.ChatSendInput{Text: long("PROD", 500)}), w.say(api.ChatSendInput{Text: "PROD grows"})
	packed := w.say(api.ChatSendInput{Text: "PROD in a pack"})
	for i := range 6 {
		w.say(api.ChatSendInput{Text: fmt.Sprint("neighbour ", i)})
	}
	w.start(group)
	pack := w.tg.Await("PROD in a pack", "neighbour 5")

	for _, edit := range []api.ChatEditInput{
		{Seq: shrinks.Seq, Text: "short now"}, {Seq: grows.Seq, Text: long("STAGING", 500) + "the end"}, {Seq: packed.Seq, Text: "STAGING in a pack"},
	} {
		servertest.Do(t, w.coder, api.ChatEdit, edit)
	}
	w.say(api.ChatSendInput{Text: "that is all"})
	w.tg.Await("that is all")
	require.Contains(t, w.tg.Await("neighbour 5").Text, "neighbour 0")
	require.Equal(t, pack.ID, w.tg.Await("neighbour 5").ID)
	require.Contains(t, w.posted(), "STAGING in a pack")
	require.NotContains(t, w.posted(), "PROD")
	require.Contains(t, w.posted(), "short now")
	require.Contains(t, w.posted(), "the end")
	require.Equal(t, 500, strings.Count(w.posted(), "STAGING is the word"))
}

func TestAnEditedReplyCorrectsItsAnswer(t *testing.T) {
	w, _ := linkedWorld(t, false)
	ask := servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: w.take(w.Todo("WEB", "Чистка", api.TaskFields{}).Key), Text: "Какую базу?"})
	written := w.reply(owner, w.tg.Await("Какую базу?"), "PROD")
	w.tg.Await("owner answered: PROD")
	w.tg.Edit(written, "STAGING")
	w.tg.Await("owner answered: STAGING")
	require.Equal(t, "STAGING", servertest.Do(t, w.Owner, api.AskGet, api.AskInput{Ask: ask.ID}).Answer)
}

func TestAReplyToAStuckTaskGetsTheOptionsAgain(t *testing.T) {
	w, stop := linkedWorld(t, false)
	w.configure(stop, api.BridgeUpdateInput{Language: api.LangRussian})
	first := w.Todo("WEB", "Первая", api.TaskFields{}).Key
	second := w.Todo("WEB", "Вторая", api.TaskFields{DependsOn: api.Set([]string{first})}).Key
	servertest.Do(t, w.Owner, api.TaskMove, api.TaskMoveInput{Task: first, Status: api.StatusCancelled})
	w.reply(owner, w.tg.Await("отменённой задачи WEB-1", "Выберите ответ"), "Посмотрим")
	again := w.tg.Await("по-прежнему стоит", "отменённой задачи WEB-1")
	require.Equal(t, second, w.heard("Посмотрим").Task)
	require.Len(t, w.OpenAsks(), 1)
	w.tg.Press(owner, again, "Продолжить без неё")
	require.Empty(t, w.Waits(second))
}

func TestAnEditInTheRoomReplacesTheBotsCopyOfAnEarlierOne(t *testing.T) {
	w, _ := linkedWorld(t, false)
	written, alone := w.write(owner, "drop PROD"), w.write(owner, "a typo")
	servertest.Do(t, w.Owner, api.ChatEdit, api.ChatEditInput{Seq: w.heard("drop PROD").Seq, Text: "drop STAGING"})
	w.tg.Await("drop STAGING")
	w.tg.Edit(alone, "no typo")
	w.tg.Edit(written, "drop TEST")
	w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventMessageEdited && e.Data.Text == "drop TEST" })
	w.say(api.ChatSendInput{Text: "that is all"})
	w.tg.Await("that is all")
	require.NotContains(t, w.posted(), "STAGING")
	require.Equal(t, 1, strings.Count(w.posted(), "drop TEST"))
	require.NotContains(t, w.posted(), "typo", "the room's own words are not repeated")
}

func TestAnEditOfBothTheWordsAndTheFileKeepsBoth(t *testing.T) {
	w, _ := linkedWorld(t, false)
	me := w.phone(owner)
	sent := me.Send(me.Photo("old", "spec v1"))
	first := w.heard("spec v1")
	sent.Caption, sent.Photo = "spec v2", me.Photo("new", "").Photo
	me.Change(sent)
	w.tg.AwaitConfirmed()
	said := w.Events(api.EventMessage)
	require.Len(t, said, 2)
	require.Equal(t, []any{"spec v2", first.Seq, []string{"new"}}, []any{said[0].Data.Text, said[1].Data.ReplyTo, w.contents(said[1].Data.Attachments)})
}
