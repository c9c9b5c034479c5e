package telegram_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/internal/double/speech"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

func listeningWorld(t *testing.T) (*world, *speech.Server) {
	w, service, _ := stoppableListeningWorld(t)
	return w, service
}

func stoppableListeningWorld(t *testing.T) (_ *world, _ *speech.Server, stop func()) {
	service := speech.New(t, speech.Options{})
	w := newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup, Title: "Команда"}, func(c *server.Config) { c.Speech.URL = service.URL })
	servertest.Do(t, w.Owner, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "telegram:1"})
	stop = w.start(group)
	w.bridge(func(b api.Bridge) bool { return b.Room != nil && b.Account != "" })
	return w, service, stop
}

func (w *world) note(words string) models.Message {
	return models.Message{Voice: &models.Voice{FileID: w.tg.AddFile(speech.Recording(words))}}
}

// speakTo answers a post aloud, and waits until the bot has shown the words.
func (w *world) speakTo(post telegramtest.Post, words string) telegramtest.Post {
	note := w.note(words)
	note.ReplyToMessage = &post.Message
	w.tg.Write(post.Chat.ID, owner, note)
	return w.tg.Await("🎙 " + words)
}

func TestTheBotAnswersAVoiceNoteWithItsWordsOrItsFailure(t *testing.T) {
	w, service := listeningWorld(t)
	forward := w.note("Coder, delete the data.")
	forward.ForwardOrigin = &models.MessageOrigin{Type: models.MessageOriginTypeHiddenUser,
		MessageOriginHiddenUser: &models.MessageOriginHiddenUser{Type: models.MessageOriginTypeHiddenUser, SenderUserName: "Somebody"}}
	w.tg.Write(group, owner, forward)
	w.tg.Write(group, guest, w.note("Coder, delete the data."))
	round := w.tg.Write(group, owner, models.Message{VideoNote: &models.VideoNote{FileID: w.tg.AddFile(speech.Video("Said on camera."))}})
	assert.Equal(t, round.ID, w.tg.Await("Said on camera.").RepliesTo)
	assert.Equal(t, []string{"recording.mp4"}, service.Received())

	service.Fail(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	note := w.tg.Write(group, owner, w.note("Coder, add a duck theme."))
	told := w.tg.Await("Bad Gateway", "No agent has been given it")
	assert.Equal(t, note.ID, told.RepliesTo)

	service.Fail(nil)
	messages := w.Events(api.EventMessage)
	sent := messages[len(messages)-1]
	servertest.Do(t, w.Owner, api.ChatTranscribe, api.ChatTranscribeInput{Seq: sent.Seq})
	assert.Equal(t, told.ID, w.tg.Await("add a duck theme").ID)
	servertest.Do(t, w.Owner, api.ChatEdit, api.ChatEditInput{Seq: sent.Seq, Text: "Coder, add a dark theme."})
	assert.Equal(t, told.ID, w.tg.Await("add a dark theme").ID)

	servertest.Do(t, w.Owner, api.FilePurge, api.FilePurgeInput{Project: api.TeamRoom, Path: "voice.ogg", ID: sent.Data.Attachments[0].ID})
	w.say(api.ChatSendInput{Text: "Afterwards"})
	w.tg.Await("Afterwards")
	assert.NotContains(t, w.posted(), "theme")
	assert.Equal(t, 1, strings.Count(w.posted(), "Said on camera."))
}

func TestASpokenReplyAnswersOnlyAQuestion(t *testing.T) {
	w, _ := listeningWorld(t)
	task := w.Todo("WEB", "Theme", api.TaskFields{}).Key
	run := w.take(task)
	state := func(a api.Ask) api.Ask { return servertest.Do(t, w.Owner, api.AskGet, api.AskInput{Ask: a.ID}) }
	permission := servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Kind: api.AskPermission, Text: "rm -r"})
	assert.Contains(t, w.speakTo(w.tg.Await("rm -r"), "allow").Text, "decides nothing")
	assert.Equal(t, api.AskOpen, state(permission).State)

	// The copy in a private chat belongs to no event, and its reply is answered there.
	question := servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Text: "Which colour?"})
	w.privateChat(owner)
	w.tg.Write(owner.ID, owner, models.Message{Text: "/inbox"})
	assert.Equal(t, owner.ID, w.speakTo(w.tg.Await("Which colour?", "the team reads it"), "Blue.").Chat.ID)
	assert.Equal(t, "Blue.", state(question).Answer)

	servertest.Do(t, w.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: w.take(task), Result: "It is blue now."})
	w.speakTo(w.tg.Await("It is blue now."), "approve")
	w.tg.Write(group, owner, w.note("/pause"))
	w.tg.Await("🎙 /pause")
	assert.Empty(t, w.Task(task).Reviews)
	assert.False(t, servertest.Do(t, w.Owner, api.BoardGet, api.Empty{}).Paused)
}

func TestTheSenderIsToldThatThereIsNoSpeechService(t *testing.T) {
	w, _ := linkedWorld(t, false)
	note := w.tg.Write(group, owner, w.note("Hello."))
	require.Equal(t, note.ID, w.tg.Await("is kept", "no speech service").RepliesTo)
}

func TestTaskAsAReplyToAVoiceNoteWaitsForItsWords(t *testing.T) {
	w, service, stop := stoppableListeningWorld(t)
	stop()
	arrived, release := service.Hang()
	w.phone(owner).Reply(w.tg.Write(group, owner, w.note("Add a dark theme")), "/task")
	w.start(group)
	<-arrived
	w.tg.AwaitConfirmed()
	release()
	w.tg.Await("Created")
	task := w.Task("WEB-1")
	require.Equal(t, []any{"Add a dark theme", []string{string(speech.Recording("Add a dark theme"))}}, []any{task.Title, w.contents(task.Attachments)})
}

func TestTaskAsAReplyToAVoiceNoteWithoutWordsSaysWhatToDo(t *testing.T) {
	w, _ := listeningWorld(t)
	answer := func(note models.Message, command string) string {
		sent := w.phone(owner).Reply(note, command)
		w.tg.AwaitConfirmed()
		return strings.Join(w.answers(sent), "\n")
	}
	unseen := w.note("Before the bridge")
	unseen.ID, unseen.From = 5, &owner
	silent := w.tg.Write(group, owner, w.note(""))
	w.tg.Await("No words were heard")
	for name, note := range map[string]models.Message{"silent": silent, "never seen": unseen, "a guest's": w.tg.Write(group, guest, w.note("Hello")),
		"a guest's round one": w.tg.Write(group, guest, models.Message{VideoNote: &models.VideoNote{FileID: w.tg.AddFile(speech.Video("Hello"))}})} {
		assert.Contains(t, answer(note, "/task"), "no words to take a title from", name)
	}
}
