package erase_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/double/speech"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestErasedSpeechIsNowhere(t *testing.T) {
	for name, erase := range map[string]func(*testing.T, *st.Server, api.Event){
		"the message": func(t *testing.T, s *st.Server, spoken api.Event) {
			st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: spoken.Seq})
		},
		"the answer": func(t *testing.T, s *st.Server, spoken api.Event) {
			st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: spoken.Data.Voice.Answer})
		},
		"the file": func(t *testing.T, s *st.Server, spoken api.Event) {
			st.Do(t, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "voice.ogg"})
			require.Equal(t, "Listen", textAt(t, s, spoken.Seq))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t, func(c *server.Config) { c.Speech.URL = speech.New(t, speech.Options{}).URL })
			coder := s.Agent("coder")
			say(t, s.Owner, api.ChatSendInput{Project: "WEB", Text: "@coder deploy"})
			asking := st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run
			asked := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(*asking), Text: "Which key?"})
			note := upload(t, s.Owner, "WEB", "voice.ogg", string(speech.Recording("The key is "+mark)), client.UploadOptions{Attachment: true})
			spoken := say(t, s.Owner, api.ChatSendInput{Write: keyed("send"), Project: "WEB", Text: "Listen", Attachments: []string{note.ID}, Answers: asked.ID})
			spoken.Data.Voice = s.WaitEvent(func(e api.Event) bool { return e.Data.Transcribed }).Data.Voice
			st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Write: keyed("edit"), Seq: spoken.Seq, Recording: note.ID, Text: "Our key is " + mark})
			replying := st.Do(t, coder, api.ChatTake, api.ChatTakeInput{Write: keyed("take")}).Run
			appendTo(t, coder, *replying, api.Entry{Kind: api.EntryText, Text: "I will use " + mark})
			say(t, coder, api.ChatSendInput{Project: "WEB", Text: "> Our key is " + mark + "\n\nGot it"})

			requireErased(t, s, mark, []string{"events.data", "idempotency.result", "search_entries.body", "transcripts.entry", "asks.answer", "storage", "backup"},
				func() { erase(t, s, spoken) })
		})
	}
}
