package telegram_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram/internal/phone"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server/servertest"
)

func (w *world) phone(user models.User) phone.Phone {
	return phone.Phone{Server: w.tg, Chat: group, User: user}
}

// after returns what the chat on the board has gained once the bridge has dealt with all that act sends.
func (w *world) after(act func()) []api.Event {
	w.t.Helper()
	head := servertest.Do(w.t, w.Owner, api.EventList, api.EventListInput{Page: api.Page{Limit: 1}}).Head
	act()
	w.tg.AwaitConfirmed()
	return servertest.Do(w.t, w.Owner, api.EventList, api.EventListInput{After: &head,
		Types: []api.EventType{api.EventMessage, api.EventMessageEdited, api.EventAskAnswered}}).Items
}

// only is after, for what must become one event.
func (w *world) only(act func()) api.Event {
	w.t.Helper()
	events := w.after(act)
	require.Len(w.t, events, 1)
	return events[0]
}

// answers returns the bot's replies to a message.
func (w *world) answers(to models.Message) (texts []string) {
	for _, post := range w.tg.Posts() {
		if post.RepliesTo == to.ID {
			texts = append(texts, post.Text)
		}
	}
	return texts
}

func (w *world) contents(files []api.File) (all []string) {
	w.t.Helper()
	for _, file := range files {
		content, err := w.Owner.Attachment(w.t.Context(), file.ID)
		require.NoError(w.t, err)
		stored, err := io.ReadAll(content)
		require.NoError(w.t, err)
		require.NoError(w.t, content.Close())
		all = append(all, string(stored))
	}
	return all
}

func TestOnlyARealEditReachesTheBoard(t *testing.T) {
	w, stop := linkedWorld(t, false)
	me := w.phone(owner)
	var typed, photo, command models.Message
	said := w.after(func() {
		typed, photo, command = w.write(owner, "drop PROD"), me.Send(me.Photo("old", "a shot")), w.write(owner, "/task Tidy up")
	})
	servertest.Do(t, w.Owner, api.ChatEdit, api.ChatEditInput{Seq: said[0].Seq, Text: "drop STAGING"})
	w.tg.Await("drop STAGING")
	stop()
	w.start(group)
	require.Empty(t, w.after(func() {
		for _, m := range []models.Message{typed, photo, command} {
			me.React(m)
		}
	}), "a reaction is no edit, and does not undo one that was made on the board")
	require.Len(t, w.answers(command), 1)

	photo.Photo = me.Photo("new", "").Photo
	replaced := w.only(func() { me.Change(photo) })
	require.Equal(t, []any{said[1].Seq, []string{"new"}}, []any{replaced.Data.ReplyTo, w.contents(replaced.Data.Attachments)})
	photo.Caption = ""
	require.Equal(t, "…", w.only(func() { me.Change(photo) }).Data.Text)
	require.Equal(t, "/pause now", w.only(func() { w.tg.Edit(typed, "/pause now") }).Data.Text)
	require.False(t, servertest.Do(t, w.Owner, api.BoardGet, api.Empty{}).Paused)

	require.Empty(t, w.after(func() { w.tg.Edit(command, "/task Tidy it all up") }))
	require.Contains(t, w.answers(command)[1], "This edit changes nothing")
	require.Equal(t, "Tidy up", w.Task("WEB-1").Title)

	walk := me.Send(models.Message{Location: &models.Location{Latitude: 1, LivePeriod: 900}})
	w.tg.AwaitConfirmed()
	walk.Location = &models.Location{Latitude: 2, LivePeriod: 900}
	require.Empty(t, w.after(func() { me.Change(walk) }))
}

func TestWhoWritesInAChatsNameIsAGuestAndIsTold(t *testing.T) {
	w, _ := linkedWorld(t, false)
	me, ourselves, channel := w.phone(owner), models.Chat{ID: group, Title: "Команда"}, models.Chat{ID: -7, Title: "News"}
	code := servertest.Do(t, w.Owner, api.MemberLinkCode, api.LinkCodeInput{}).Code
	for _, c := range []struct {
		as           models.Chat
		text, answer string
	}{
		{channel, "/link " + code, "cannot be linked"},
		{ourselves, "/link " + code, "cannot be linked"},
		{ourselves, "/start " + code, "cannot be linked"},
		{ourselves, "/task Sneak", "Write under your own name"},
		{ourselves, "@coder go", "wakes no agent"},
	} {
		sent := me.SendAs(c.as, models.Message{Text: c.text, AuthorSignature: "chief"})
		w.tg.AwaitConfirmed()
		require.Len(t, w.answers(sent), 1, c.text)
		require.Contains(t, w.answers(sent)[0], c.answer)
	}
	said := w.Events(api.EventMessage)
	require.Len(t, said, 2)
	for _, message := range said {
		require.Equal(t, []any{"", "Команда (chief)", 0}, []any{message.Actor, message.Data.Guest, len(message.Data.Wakes)})
	}
	require.Equal(t, []string{"telegram:1"}, servertest.Do(t, w.Owner, api.MemberMe, api.Empty{}).Identities)
	require.Empty(t, w.Events(api.EventTaskCreated))
	// Guests are answered only now and then, so the outcome is read from the board.
	w.write(guest, "/link "+code)
	w.tg.AwaitConfirmed()
	require.Equal(t, []string{"telegram:1"}, servertest.Do(t, w.Owner, api.MemberMe, api.Empty{}).Identities, "the code that the group saw links nobody")
}

func TestTheSenderOfAFileThatIsNotCopiedIsTold(t *testing.T) {
	w, _ := linkedWorld(t, false)
	var sent models.Message
	said := w.only(func() {
		sent = w.phone(owner).Send(models.Message{Document: &models.Document{FileID: "gone", FileName: "@coder.bin"}})
	})
	require.Empty(t, said.Data.Mentions)
	require.Len(t, w.answers(sent), 1)
	require.Contains(t, w.answers(sent)[0], "could not be copied to the board: @coder.bin. The chat service does not give a bot")
}

func TestATitleNeverComesFromTheBridgesOwnWords(t *testing.T) {
	w, _ := linkedWorld(t, false)
	origin := &models.MessageOrigin{Type: models.MessageOriginTypeHiddenUser,
		MessageOriginHiddenUser: &models.MessageOriginHiddenUser{Type: models.MessageOriginTypeHiddenUser, SenderUserName: "Eve"}}
	photo := func(album, caption string) models.Message {
		return w.tg.Write(group, owner, models.Message{ForwardOrigin: origin, MediaGroupID: album, Caption: caption,
			Photo: []models.PhotoSize{{FileID: w.tg.AddFile([]byte("jpeg" + album + caption))}}})
	}
	photo("album", "The cart is blank")
	sources := []models.Message{photo("album", ""), photo("", ""),
		w.tg.Write(group, owner, models.Message{Document: &models.Document{FileID: "gone", FileName: "a.bin"}})}
	w.tg.AwaitConfirmed()
	for _, source := range sources {
		w.phone(owner).Reply(source, "/task")
	}
	w.tg.Await("Write /task PROJECT title")
	require.Equal(t, []string{"Eve: “The cart is blank”", "Eve: “photo.jpg”"}, []string{w.Task("WEB-1").Title, w.Task("WEB-2").Title})
	require.Len(t, w.Events(api.EventTaskCreated), 2)
}

func TestNobodyIsToldThatAFileIsLateOnceItHasCome(t *testing.T) {
	w, _ := linkedWorld(t, false)
	var noticed bool
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		switch {
		case strings.Contains(r.FormValue("text"), "has not reached the board"):
			noticed = true
			return &telegramtest.Failure{Code: http.StatusForbidden, Description: "Forbidden: bot was kicked from the group chat"}
		case r.Method == "getFile" && !noticed:
			return &telegramtest.Failure{Code: http.StatusBadGateway, Description: "Bad Gateway"}
		}
		return nil
	})
	w.tg.Write(group, owner, models.Message{Caption: "the plan", Document: &models.Document{FileID: w.tg.AddFile([]byte("pdf")), FileName: "plan.pdf"}})
	w.heard("the plan")
	w.write(owner, "/help")
	w.tg.Await("list the commands") // it waits behind the notice, which would be refused for ever
	require.NotContains(t, w.posted(), "has not reached the board")
}
