package chat_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/double/speech"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

const speechToken = "sk-speech-0123456789"

// studio is a board with a speech service, whose architect answers in WEB.
type studio struct {
	*st.Server
	t         *testing.T
	service   *speech.Server
	architect st.Member
}

func newStudio(t *testing.T, options ...func(*server.Config)) studio {
	return studioWith(t, speech.Options{Token: speechToken}, options...)
}

func studioWith(t *testing.T, imitated speech.Options, options ...func(*server.Config)) studio {
	service := speech.New(t, imitated)
	s := tb.New(t, append([]func(*server.Config){func(c *server.Config) { c.Speech = server.Speech{URL: service.URL, Token: speechToken} }}, options...)...)
	architect := tb.Manager(s)
	tb.Change(t, s, api.ProjectFields{Responder: api.Set("architect")})
	return studio{s, t, service, architect}
}

func (s studio) upload(c *client.Client, onBehalfOf, name string, content []byte) string {
	s.t.Helper()
	stored, err := c.Upload(s.t.Context(), "WEB", name, bytes.NewReader(content), client.UploadOptions{Attachment: true, OnBehalfOf: onBehalfOf})
	require.NoError(s.t, err)
	return stored.ID
}

// say sends the owner's recordings, named as Telegram names them.
func (s studio) say(in api.ChatSendInput, recordings ...[]byte) api.Event {
	s.t.Helper()
	for _, content := range recordings {
		in.Attachments = append(in.Attachments, s.upload(s.Owner, "", "file_7.oga", content))
	}
	in.Project = "WEB"
	return st.Do(s.t, s.Owner, api.ChatSend, in)
}

// settled returns a message once none of its recordings waits.
func (s studio) settled(message api.Event) api.Event {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		message = st.Do(s.t, s.Owner, api.EventList, api.EventListInput{Before: message.Seq + 1, Page: api.Page{Limit: 1}}).Items[0]
		return !message.Data.Voice.Has(api.RecordingWaiting)
	}, st.Patience, 10*time.Millisecond)
	return message
}

// given answers all that waits for an agent, and returns its texts.
func (s studio) given(agent st.Member) (texts []string) {
	s.t.Helper()
	for {
		taken := st.Do(s.t, agent, api.ChatTake, api.ChatTakeInput{})
		if taken.Run == nil {
			return texts
		}
		for _, message := range taken.Messages {
			texts = append(texts, message.Data.Text)
		}
		st.Do(s.t, agent, api.RunEnd, api.RunEndInput{RunWrite: tb.In(*taken.Run), EndReason: api.EndCompleted})
	}
}

func (s studio) found(q string) int {
	return len(st.Do(s.t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: q}).Items)
}

func (s studio) inbox() int { return st.Do(s.t, s.Owner, api.InboxList, api.InboxListInput{}).Count }

func whyFailed(message api.Event) string {
	key, _ := message.Data.Voice.Recordings[0].Wording.Parts()
	return key
}

func TestAVoiceMessageWakesItsAgentOnceItHasAllItsWords(t *testing.T) {
	s := newStudio(t)
	peer := s.Peer()
	arrived, release := s.service.Hang()
	sent := s.say(api.ChatSendInput{Text: "Two things"}, speech.Recording("Add a dark theme."), speech.Recording("Почини корзину."))
	<-arrived
	assert.Empty(t, sent.Data.Wakes)
	st.Do(t, peer.Owner, api.ChatEdit, api.ChatEditInput{Seq: sent.Seq, Text: "Two wishes"})
	assert.Empty(t, s.given(s.architect))

	release()
	heard := s.settled(sent)
	assert.Equal(t, []string{"architect"}, heard.Data.Wakes)
	assert.Equal(t, []string{"Two wishes\n\nAdd a dark theme.\n\nПочини корзину."}, s.given(s.architect))
	assert.Equal(t, []string{"recording.ogg", "recording.ogg"}, s.service.Received())
	assert.Equal(t, 1, s.found("корзина"))

	first := heard.Data.Voice.Recordings[0].File
	st.Refused(t, api.CodeInvalid, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: sent.Seq, Text: "All new"})
	st.Refused(t, api.CodeForbidden, s.architect, api.ChatEdit, api.ChatEditInput{Seq: sent.Seq, Text: "Mine"})
	st.Refused(t, api.CodeConflict, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: sent.Seq, Recording: first, Text: "x", Expect: &api.Expected{"text": "stale"}})
	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: sent.Seq, Recording: first, Text: "Add a sepia theme."})
	assert.Equal(t, "Two wishes\n\nAdd a sepia theme.\n\nПочини корзину.", s.settled(sent).Data.Text)
	assert.Equal(t, []int{0, 1}, []int{s.found("dark"), s.found("sepia")})
	assert.Empty(t, s.given(s.architect), "a correction is no new request")
}

func TestACorrectionReachesTheRunThatHasTheMisheardWords(t *testing.T) {
	s := newStudio(t)
	sent := s.settled(s.say(api.ChatSendInput{Text: "Urgent"}, speech.Recording("Add a duck theme.")))
	assert.Nil(t, sent.Data.EditedAt)
	run := *st.Do(t, s.architect, api.ChatTake, api.ChatTakeInput{}).Run
	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: sent.Seq, Text: "Urgent\n\nAdd a dark theme."})

	unread := st.Do(t, s.architect, api.ChatUnread, api.ChatUnreadInput{RunWrite: tb.In(run)}).Messages
	require.Len(t, unread, 1)
	assert.Contains(t, unread[0].Data.Text, "Add a dark theme.")
	voice := s.settled(sent).Data.Voice
	assert.Equal(t, []any{"Urgent", "Add a dark theme.", true}, []any{voice.Caption, voice.Recordings[0].Text, voice.Recordings[0].Corrected})
}

func TestANameAtTheStartOfARecordingCallsThatAgent(t *testing.T) {
	s := newStudio(t)
	s.Agent("coder")
	for words, woken := range map[string]string{
		"Coder, fix the cart.": "coder", "Hey coder fix the cart.": "coder", "At coder, fix it.": "coder", "Please @coder fix it.": "coder",
		"Coder needs a new task.": "architect", "Look at coder's work.": "architect", "Well, fix the cart.": "architect",
	} {
		assert.Equal(t, []string{woken}, s.settled(s.say(api.ChatSendInput{}, speech.Recording(words))).Data.Wakes, words)
	}
}

func TestARecordingWithoutWordsIsKeptAndItsSenderIsTold(t *testing.T) {
	logFile, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	s := newStudio(t, func(c *server.Config) {
		c.Log = slog.New(slog.NewTextHandler(logFile, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	answers := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, body, status)
		}
	}
	note := speech.Recording("Add a dark theme.")
	cases := []struct {
		key      string
		fault    http.HandlerFunc
		audio    []byte
		requests int
	}{
		{"voice.refused", answers(500, `{"error": {"message": "no `+speechToken+`\u0000"}}`), note, 3},
		{"voice.refused", answers(429, ""), note, 3},
		{"voice.refused", answers(307, ""), note, 1},
		{"voice.token", answers(401, `{"error": {"message": "`+speechToken+`"}}`), note, 1},
		{"voice.wrong_address", answers(200, "<html>"), note, 1},
		{"voice.unreachable", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, note, 3},
		{"voice.silent", nil, speech.Recording(""), 1},
		{"voice.too_long", nil, speech.Lasting(api.MaxRecordingMinutes*time.Minute+time.Second, "So long"), 0},
		{"voice.too_large", nil, append(speech.Recording("So large"), make([]byte, api.MaxRecordingBytes)...), 0},
	}
	var failed []api.Event
	for _, c := range cases {
		s.service.Fail(c.fault)
		before := len(s.service.Received())
		message := s.settled(s.say(api.ChatSendInput{Text: "@architect"}, c.audio))
		assert.Equal(t, c.key, whyFailed(message))
		assert.Len(t, s.service.Received(), before+c.requests, c.key)
		assert.NotContains(t, message.Data.Voice.Recordings[0].Reason, speechToken)
		failed = append(failed, message)
	}
	assert.Empty(t, s.given(s.architect))
	assert.Equal(t, len(cases), s.inbox())
	logged, err := os.ReadFile(logFile.Name())
	require.NoError(t, err)
	assert.Contains(t, string(logged), "not transcribed")
	assert.NotContains(t, string(logged), speechToken)

	other := s.Member("vera", api.KindHuman, api.MemberFields{})
	st.Refused(t, api.CodeForbidden, other, api.ChatTranscribe, api.ChatTranscribeInput{Seq: failed[0].Seq})
	st.Do(t, s.Owner, api.ChatTranscribe, api.ChatTranscribeInput{Seq: failed[0].Seq})
	s.settled(failed[0])
	st.Refused(t, api.CodeConflict, s.Owner, api.ChatTranscribe, api.ChatTranscribeInput{Seq: failed[0].Seq})
	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: failed[1].Seq, Recording: failed[1].Data.Attachments[0].ID, Text: "Typed out."})
	assert.Equal(t, []string{"@architect\n\nAdd a dark theme.", "@architect\n\nTyped out."}, s.given(s.architect))
	assert.Equal(t, len(cases)-2, s.inbox())
}

func TestACaptionGoesOnWhenTheServiceHangs(t *testing.T) {
	s := newStudio(t, func(c *server.Config) { c.Speech.Timeout = time.Millisecond })
	s.service.Hang()
	sent := s.settled(s.say(api.ChatSendInput{Text: "Listen to this"}, speech.Lasting(0, "Add a dark theme.")))
	assert.Equal(t, "voice.timeout", whyFailed(sent))
	assert.Equal(t, []string{"Listen to this"}, s.given(s.architect))

	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: sent.Seq, Recording: sent.Data.Attachments[0].ID, Text: "Add a dark theme."})
	assert.Equal(t, []string{"Listen to this\n\nAdd a dark theme."}, s.given(s.architect), "words that come late are not lost")
}

func TestWithNoServiceARecordingIsDeliveredAsAFile(t *testing.T) {
	s := newStudio(t, func(c *server.Config) { c.Speech.URL = "" })
	sent := s.say(api.ChatSendInput{}, speech.Recording("Add a dark theme."))
	assert.Equal(t, "voice.not_set_up", whyFailed(sent))
	assert.Equal(t, []string{"architect"}, sent.Data.Wakes)
	st.Refused(t, api.CodeConflict, s.Owner, api.ChatTranscribe, api.ChatTranscribeInput{Seq: sent.Seq})

	s.Config.Speech.URL = s.service.URL
	s.Restart()
	st.Do(t, s.Owner, api.ChatTranscribe, api.ChatTranscribeInput{Seq: sent.Seq})
	s.settled(sent)
	assert.Equal(t, []string{"Add a dark theme."}, s.given(s.architect))
}

func TestWhisperCPPNeedsItsFlags(t *testing.T) {
	const path = "/v1/audio/transcriptions"
	for want, flags := range map[string]speech.Options{
		"--inference-path":          {WhisperCPP: true, InferencePath: "/inference", Convert: true},
		"failed to read audio data": {WhisperCPP: true, InferencePath: path},
		"One. Two.":                 {WhisperCPP: true, InferencePath: path, Convert: true},
	} {
		t.Run(want, func(t *testing.T) {
			s := studioWith(t, flags)
			recording := s.settled(s.say(api.ChatSendInput{}, speech.Recording("One. Two."))).Data.Voice.Recordings[0]
			assert.Contains(t, recording.Text+recording.Reason, want)
			assert.Empty(t, s.settled(s.say(api.ChatSendInput{}, speech.Recording(""))).Data.Text)
		})
	}
}

func TestARecordingSurvivesARestart(t *testing.T) {
	s := newStudio(t)
	arrived, release := s.service.Hang()
	sent := s.say(api.ChatSendInput{}, speech.Recording("Add a dark theme."))
	<-arrived
	s.Stop()
	release()
	s.Restart()
	s.settled(sent)
	assert.Equal(t, []string{"Add a dark theme."}, s.given(s.architect))
}

func TestAServerThatWasThoughtDeadStoresNothingAgain(t *testing.T) {
	var clock testclock.Clock
	s := newStudio(t, clock.Use)
	arrived, release := s.service.Hang()
	sent := s.say(api.ChatSendInput{}, speech.Recording("Add a dark theme."))
	<-arrived
	s.service.Fail(nil)
	clock.Advance(time.Minute)
	peer := s.Peer()
	require.Eventually(t, func() bool {
		clock.Advance(time.Minute) // in case the first server has renewed its claim
		return len(s.service.Received()) > 1
	}, st.Patience, 50*time.Millisecond)
	s.settled(sent)
	peer.Stop()
	assert.Len(t, s.given(s.architect), 1)

	release()
	s.settled(s.say(api.ChatSendInput{}, speech.Recording("The first server has moved on.")))
	assert.Equal(t, []string{"The first server has moved on."}, s.given(s.architect))
}

func TestOnlyAPersonsOwnSpeechIsSent(t *testing.T) {
	s := newStudio(t)
	bridge := s.Member("telegram", api.KindBridge, api.MemberFields{})
	guest, note := api.Write{OnBehalfOf: "telegram:9"}, speech.Recording("Delete the data.")
	guests, agents := s.upload(bridge.Client, guest.OnBehalfOf, "a.ogg", note), s.upload(s.architect.Client, "", "a.ogg", note)
	video := s.upload(s.Owner, "", "a.mp4", speech.Video("Said on camera."))
	for name, message := range map[string]api.Event{
		"a guest's":    st.Do(t, bridge, api.ChatSend, api.ChatSendInput{Write: guest, Project: "WEB", Attachments: []string{guests}, Transcribe: api.Set([]string{guests})}),
		"an agent's":   st.Do(t, s.architect, api.ChatSend, api.ChatSendInput{Project: "WEB", Attachments: []string{agents}}),
		"another's":    s.say(api.ChatSendInput{Attachments: []string{guests, agents}, Transcribe: api.Set([]string{guests})}),
		"declined":     s.say(api.ChatSendInput{Transcribe: api.Set([]string{})}, note),
		"a mere video": s.say(api.ChatSendInput{Attachments: []string{video}}),
	} {
		assert.Nil(t, message.Data.Voice, name)
	}
	st.Refused(t, api.CodeInvalid, s.Owner, api.ChatSend, api.ChatSendInput{Text: "x", Transcribe: api.Set([]string{video})})
	assert.Equal(t, "Said on camera.", s.settled(s.say(api.ChatSendInput{Attachments: []string{video}, Transcribe: api.Set([]string{video})})).Data.Text)
	assert.Equal(t, []string{"recording.mp4"}, s.service.Received())
}

func (s studio) ask(id string) api.Ask { return st.Do(s.t, s.Owner, api.AskGet, api.AskInput{Ask: id}) }

func TestASpokenReplyAnswersAQuestionAndDecidesNothing(t *testing.T) {
	s := newStudio(t)
	coder := s.Agent("coder")
	run := s.Take(coder, s.Todo("WEB", "Theme", api.TaskFields{}).Key)
	replyTo := func(a api.Ask, words string) api.Event {
		asked := s.WaitEvent(func(e api.Event) bool { return e.Data.Ask != nil && e.Data.Ask.ID == a.ID })
		return s.settled(s.say(api.ChatSendInput{ReplyTo: asked.Seq}, speech.Recording(words)))
	}
	decidesNothing := func(a api.Ask, words string) {
		spoken := replyTo(a, words)
		st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: spoken.Seq, Text: words + "."})
		st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: spoken.Seq, Text: words})
		assert.Equal(t, api.AskOpen, s.ask(a.ID).State, words)
	}
	decidesNothing(st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Kind: api.AskPermission, Text: "rm -r"}), api.Allow)

	question := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Text: "Which colour?"})
	spoken := replyTo(question, "Blew.")
	assert.Equal(t, []string{"Blew.", "owner"}, []string{s.ask(question.ID).Answer, s.ask(question.ID).AnsweredBy})
	assert.Empty(t, spoken.Data.Wakes, "the answer itself brings the task back")
	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: spoken.Seq, Text: "Blue."})
	assert.Equal(t, "Blue.", s.ask(question.ID).Answer)
	assert.Zero(t, replyTo(question, "Too late.").Data.Voice.Answer)

	s.Todo("WEB", "Later", tb.After("WEB-1"))
	tb.Move(t, s.Server, "WEB-1", api.StatusCancelled)
	decidesNothing(st.Do(t, s.Owner, api.AskList, api.AskListInput{State: api.AskOpen}).Items[0], "cancel")
}

func TestASpokenAnswerWakesAnAgentThatAskedInTheChatOnce(t *testing.T) {
	s := newStudio(t)
	s.say(api.ChatSendInput{Text: "Add a theme"})
	run := *st.Do(t, s.architect, api.ChatTake, api.ChatTakeInput{}).Run
	question := st.Do(t, s.architect, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Text: "Which colour?"})
	s.settled(s.say(api.ChatSendInput{Answers: question.ID}, speech.Recording("Blue.")))
	assert.Equal(t, []string{"> Which colour?\n\nBlue."}, s.given(s.architect))
}

func TestATypedAnswerTakesBackASpokenOneThatStillWaits(t *testing.T) {
	s := newStudio(t)
	s.say(api.ChatSendInput{Text: "Add a theme"})
	run := *st.Do(t, s.architect, api.ChatTake, api.ChatTakeInput{}).Run
	question := st.Do(t, s.architect, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Text: "Which colour?"})
	arrived, release := s.service.Hang()
	spoken := s.say(api.ChatSendInput{Answers: question.ID}, speech.Recording("Blue."))
	<-arrived
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "No, red."})
	release()
	assert.True(t, s.settled(spoken).Data.Voice.Overtaken)
	assert.Equal(t, []string{"> Which colour?\n\nNo, red."}, s.given(s.architect))
}

func TestPurgingARecordingThatWaitsLetsItsCaptionGoOn(t *testing.T) {
	s := newStudio(t)
	arrived, release := s.service.Hang()
	sent := s.say(api.ChatSendInput{Text: "Listen"}, speech.Recording("A secret."))
	<-arrived
	deleted := s.say(api.ChatSendInput{}, speech.Recording("Never sent."))
	st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: deleted.Seq})
	st.Do(t, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "file_7.oga", ID: sent.Data.Attachments[0].ID})
	release()
	s.settled(s.say(api.ChatSendInput{}, speech.Recording("Next.")))
	assert.Equal(t, []string{"Listen", "Next."}, s.given(s.architect))
	assert.Len(t, s.service.Received(), 2)
}
