package chat_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/speech"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// question has the architect ask in a work run, and returns the Ask's event.
func (s studio) question(kind string) api.Event {
	s.t.Helper()
	run := s.Take(s.architect, s.Todo("WEB", "Logo", api.TaskFields{}).Key)
	st.Do(s.t, s.architect, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Kind: kind, Text: "Which one?"})
	asked := s.Events(api.EventAskCreated)
	return asked[len(asked)-1]
}

func (s studio) answerTo(asked api.Event) string {
	return st.Do(s.t, s.Owner, api.AskGet, api.AskInput{Ask: asked.Data.Ask.ID}).Answer
}

func TestAReplyWithAFileAnswersAQuestion(t *testing.T) {
	s := newStudio(t)
	for name, c := range map[string]struct {
		send func(asked api.Event, files []string)
		want string
	}{
		"with words": {func(asked api.Event, files []string) {
			s.say(api.ChatSendInput{Text: "this one", ReplyTo: asked.Seq, Answers: asked.Data.Ask.ID, Attachments: files})
		}, "this one\n\n📎 logo.png"},
		"alone": {func(asked api.Event, files []string) {
			s.say(api.ChatSendInput{Answers: asked.Data.Ask.ID, Attachments: files})
		}, "📎 logo.png"},
	} {
		asked, file := s.question(api.AskQuestion), s.upload(s.Owner, "", "logo.png", []byte(name))
		c.send(asked, []string{file})
		require.Equal(t, c.want, s.answerTo(asked), name)
		thread := st.Do(t, s.architect, api.EventList, api.EventListInput{Task: asked.Task, Types: []api.EventType{api.EventMessage}}).Items
		require.Len(t, thread, 1, name)
		require.Equal(t, file, thread[0].Data.Attachments[0].ID, name)
	}

	permission := s.question(api.AskPermission)
	require.Equal(t, api.EventMessage, s.say(api.ChatSendInput{Text: "allow", Answers: permission.Data.Ask.ID}).Type)
	require.Empty(t, s.answerTo(permission))
}

func TestATypedReplyToAQuestionIsOnlyAMessage(t *testing.T) {
	s := newStudio(t)
	asked := s.question(api.AskQuestion)
	s.Agent("helper")
	tb.Change(t, s.Server, api.ProjectFields{Responder: api.Set("helper")})
	for _, files := range [][]string{nil, {s.upload(s.Owner, "", "logo.png", []byte("png"))}} {
		sent := s.say(api.ChatSendInput{Text: "let me think", ReplyTo: asked.Seq, Attachments: files})
		require.Equal(t, []any{api.EventMessage, "let me think", asked.Seq}, []any{sent.Type, sent.Data.Text, sent.Data.ReplyTo})
		require.Equal(t, []string{"helper"}, sent.Data.Wakes)
		require.Empty(t, s.answerTo(asked))
	}

	answered := s.say(api.ChatSendInput{Text: "Blue", Answers: asked.Data.Ask.ID})
	require.Equal(t, api.EventAskAnswered, answered.Type)
	for _, event := range []api.Event{asked, answered} {
		require.Equal(t, []string{"helper"}, s.say(api.ChatSendInput{Text: "or Red", ReplyTo: event.Seq}).Data.Wakes)
	}
	require.Equal(t, []string{"architect"}, s.say(api.ChatSendInput{Text: "or Red", ReplyTo: asked.Seq, Answers: asked.Data.Ask.ID}).Data.Wakes)
}

func TestOnlyQuietKeepsABridgedMessageFromWaking(t *testing.T) {
	s := newStudio(t)
	bridge := s.Member("tg", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	st.Do(t, s.Owner, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "telegram:7"})
	send := func(text string, quiet bool, files ...string) api.Event {
		return st.Do(t, bridge, api.ChatSend, api.ChatSendInput{Write: api.Write{OnBehalfOf: "telegram:7"}, Project: "WEB", Text: text, Quiet: quiet, Attachments: files})
	}
	send("@architect look", true)
	note := s.settled(send("", true, s.upload(bridge.Client, "telegram:7", "note.ogg", speech.Recording("Add a theme"))))
	require.Equal(t, "Add a theme", note.Data.Text)
	send("> a quotation", false)
	send("/task Logo", false, s.upload(bridge.Client, "telegram:7", "logo.png", []byte("png")))
	require.Equal(t, []string{"> a quotation", "/task Logo"}, s.given(s.architect))
	st.Refused(t, api.CodeForbidden, s.Owner, api.ChatSend, api.ChatSendInput{Text: "psst", Quiet: true})
}

func TestAReplyRunIsGivenTheFilesOfItsAnswer(t *testing.T) {
	s := newStudio(t)
	s.say(api.ChatSendInput{Text: "Plan a logo"})
	run := st.Do(t, s.architect, api.ChatTake, api.ChatTakeInput{}).Run
	asked := st.Do(t, s.architect, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(*run), Text: "Which one?"})
	file := s.upload(s.Owner, "", "logo.png", []byte("png"))
	s.say(api.ChatSendInput{Text: "this one", Answers: asked.ID, Attachments: []string{file}})
	given := st.Do(t, s.architect, api.ChatTake, api.ChatTakeInput{}).Messages
	require.Len(t, given, 2)
	require.Contains(t, given[0].Data.Text, "this one")
	require.Equal(t, file, given[1].Data.Attachments[0].ID)
}

func TestAReplyToOnesOwnFailedRecordingAnswersItsQuestion(t *testing.T) {
	s := newStudio(t)
	failed := func() (asked, note api.Event) {
		asked = s.question(api.AskQuestion)
		return asked, s.settled(s.say(api.ChatSendInput{ReplyTo: asked.Seq}, speech.Recording("")))
	}
	asked, note := failed()
	st.Do(t, s.Member("bob", api.KindHuman, api.MemberFields{}), api.ChatSend, api.ChatSendInput{Text: "@owner I hear nothing", ReplyTo: note.Seq})
	s.say(api.ChatSendInput{Text: "one moment", ReplyTo: note.Seq})
	require.Empty(t, s.answerTo(asked))
	s.say(api.ChatSendInput{Text: "Helvetica", ReplyTo: note.Seq, Answers: note.Data.Voice.Ask})
	require.Equal(t, "Helvetica", s.answerTo(asked))

	asked, note = failed()
	again := s.settled(s.say(api.ChatSendInput{ReplyTo: note.Seq}, speech.Recording("Glue")))
	require.Equal(t, "Glue", s.answerTo(asked))

	// What is added to an answer goes to the asker, and not to the project's responder.
	s.Agent("helper")
	tb.Change(t, s.Server, api.ProjectFields{Responder: api.Set("helper")})
	require.Equal(t, []string{"architect"}, s.say(api.ChatSendInput{Text: "no, Blue", ReplyTo: again.Seq}).Data.Wakes)
}

func TestLaterWordsDoNotOvertakeARecording(t *testing.T) {
	for name, c := range map[string]struct {
		spoken string
		want   []string
	}{
		"it gets its words": {"Drop the table", []string{"Drop the table", "ignore that"}},
		"it fails":          {"", []string{"ignore that"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudio(t)
			coder := s.Agent("coder")
			working := s.Take(coder, s.Todo("WEB", "Orders", api.TaskFields{}).Key)
			unread := func() []api.Event {
				return st.Do(t, coder, api.ChatUnread, api.ChatUnreadInput{RunWrite: tb.In(working)}).Messages
			}
			_, release := s.service.Hang()
			note := s.say(api.ChatSendInput{}, speech.Recording(c.spoken))
			s.say(api.ChatSendInput{Text: "ignore that"})
			s.say(api.ChatSendInput{Text: "and you wait", Task: working.Task})
			st.Do(t, s.Member("bob", api.KindHuman, api.MemberFields{}), api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "from Bob"})
			require.Equal(t, []string{"from Bob"}, s.given(s.architect))
			require.Empty(t, unread())
			st.Do(t, s.Owner, api.RunSteer, api.RunSteerInput{RunWrite: tb.In(working), Text: "at once"})
			require.Len(t, unread(), 1)

			release()
			s.settled(note)
			require.ElementsMatch(t, []string{"architect", "coder"}, s.Events(api.EventMessageEdited)[0].Data.Wakes)
			require.Equal(t, c.want, s.given(s.architect))
			require.Len(t, unread(), 1)
		})
	}
}
