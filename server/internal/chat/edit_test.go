package chat_test

import (
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func say(t *testing.T, c api.Caller, in api.ChatSendInput) int64 {
	return st.Do(t, c, api.ChatSend, in).Seq
}

func reword(t *testing.T, c api.Caller, seq int64, text string) api.Event {
	return st.Do(t, c, api.ChatEdit, api.ChatEditInput{Seq: seq, Text: text})
}

func take(t *testing.T, agent api.Caller) api.Messages {
	return st.Do(t, agent, api.ChatTake, api.ChatTakeInput{})
}

func unread(t *testing.T, agent api.Caller, run api.Run) []api.Event {
	return st.Do(t, agent, api.ChatUnread, api.ChatUnreadInput{RunWrite: tb.In(run)}).Messages
}

func encoded(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// replay reads the whole log over a socket, up to a seq.
func replay(t *testing.T, c *client.Client, until int64) (events []api.Event) {
	socket, err := c.Dial(t.Context(), client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	log, err := socket.Subscribe(t.Context(), api.EventSubscribeInput{After: new(int64)})
	require.NoError(t, err)
	for seq := int64(1); seq <= until; seq++ {
		event, err := log.Next(t.Context())
		require.NoError(t, err)
		require.Equal(t, seq, event.Seq)
		events = append(events, event)
	}
	return events
}

func TestEveryReaderGetsOnlyTheCurrentText(t *testing.T) {
	s := board(t)
	peer := s.Peer()
	coder, colleague := s.Agent("coder"), s.Member("colleague", api.KindHuman, api.MemberFields{})
	seq := say(t, s.Owner, api.ChatSendInput{Task: s.Todo("WEB", "T", api.TaskFields{}).Key, Text: "@coder @colleague drop PROD"})
	// The index and each server's memory have the first words.
	tb.Observe(t, s.Config.DatabaseURL).Until("seq >= $1 from search_position", seq)
	require.Len(t, st.Do(t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: "PROD"}).Items, 1)
	replay(t, s.Owner, seq)
	replay(t, peer.Owner, seq)
	reword(t, s.Owner, seq, "@coder @colleague drop PRODUCTION")
	last := reword(t, s.Owner, seq, "@coder @colleague drop STAGING").Seq

	export, err := s.Owner.Export(t.Context(), "WEB", api.FormatJSONL)
	require.NoError(t, err)
	defer export.Close()
	exported, err := io.ReadAll(export)
	require.NoError(t, err)
	for reader, got := range map[string]any{
		"another server's socket": replay(t, peer.Owner, last),
		"a socket":                replay(t, s.Owner, last),
		"event.list":              s.Events(),
		"the edits alone":         s.Events(api.EventMessageEdited),
		"a link":                  st.Do(t, s.Owner, api.EventList, api.EventListInput{Before: seq + 1, Page: api.Page{Limit: 1}}),
		"chat.take":               take(t, coder),
		"the inbox":               st.Do(t, colleague, api.InboxList, api.InboxListInput{}),
		"the digest":              st.Do(t, colleague, api.BoardDigest, api.BoardDigestInput{}),
		"search":                  st.Do(t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: "drop"}),
		"an export":               string(exported),
	} {
		require.Contains(t, encoded(t, got), "STAGING", reader)
		require.NotContains(t, encoded(t, got), "PROD", reader)
	}
	require.Empty(t, st.Do(t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: "PROD"}).Items)
	tb.Observe(t, s.Config.DatabaseURL).Until("not exists (select from events where data::text like '%PROD%')")
}

func TestAnEditCorrectsTheRunsThatHaveTheOldText(t *testing.T) {
	s := board(t)
	coder, bystander := s.Agent("coder"), s.Agent("bystander")
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	run, elsewhere := s.Take(coder, key), s.Take(bystander, s.Todo("WEB", "Other", api.TaskFields{}).Key)
	seq := say(t, s.Owner, api.ChatSendInput{Task: key, Text: "drop PORD"})
	reword(t, s.Owner, seq, "drop PROD")
	first := unread(t, coder, run)
	require.Len(t, first, 1, "what was not collected needs no correction")
	require.Equal(t, "drop PROD", first[0].Data.Text)

	reword(t, s.Owner, seq, "drop PROD")
	require.Empty(t, unread(t, coder, run), "nothing has changed")
	reword(t, s.Owner, seq, "drop TEST")
	require.Equal(t, []string{"coder"}, reword(t, s.Owner, seq, "drop STAGING").Data.Wakes)
	corrections := unread(t, coder, run)
	require.Len(t, corrections, 1)
	require.Equal(t, []any{api.EventMessageEdited, seq, run.ID}, []any{corrections[0].Type, corrections[0].Data.Edits, corrections[0].Data.Steer})
	require.Regexp(t, `(?s)^Correction: .*\ndrop STAGING$`, corrections[0].Data.Text)
	require.Empty(t, unread(t, coder, run))
	require.Empty(t, unread(t, bystander, elsewhere))

	s.Submit(coder, run)
	reword(t, s.Owner, seq, "drop nothing")
	require.Nil(t, take(t, coder).Run, "an agent that has finished sleeps on")
}

func TestAnEditReachesTheWorkThatFollowedFromItsMessage(t *testing.T) {
	s := board(t)
	architect, coder := tb.Manager(s), s.Agent("coder")
	request := say(t, s.Owner, api.ChatSendInput{Text: "@architect drop PROD"})
	rule := say(t, s.Owner, api.ChatSendInput{Project: "WEB", Text: "Use spaces"})
	reply := take(t, architect).Run
	made := st.Do(t, architect, api.TaskCreate, api.TaskCreateInput{Write: api.Write{Run: reply.ID}, Project: "WEB", Title: "Drop", Status: api.StatusTodo})
	end(t, architect, reply, api.EndCompleted)
	run := s.Take(coder, made.Key)
	for seq, text := range map[int64]string{request: "@architect drop STAGING", rule: "Use tabs"} {
		reword(t, s.Owner, seq, text)
		heard := unread(t, coder, run)
		require.Len(t, heard, 1)
		require.Contains(t, heard[0].Data.Text, text)
		require.Empty(t, heard[0].Data.Steer, "it was not addressed")
	}
}

func TestAnEditInTheRoomCorrectsOnlyTheRunsThatItConcerns(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	parent := s.Todo("WEB", "Parent", api.TaskFields{}).Key
	key := s.Todo("WEB", "Part", api.TaskFields{Parent: api.Set(parent)}).Key
	inRoom := func(text string, replyTo int64) int64 {
		return say(t, s.Owner, api.ChatSendInput{Project: "WEB", Text: text, ReplyTo: replyTo})
	}
	aboutTask, aboutParent := inRoom("Keep "+key+" small", 0), inRoom("See web-1.", 0)
	var chatter int64
	for range 10 {
		chatter = inRoom("Lunch, and then "+key+"0", 0)
	}
	reply := inRoom("And fast", aboutTask)
	run := s.Take(coder, key)
	st.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{}, Agent: &api.RunAgent{Program: "claude", RunnerVersion: "v2"}})
	for seq, corrections := range map[int64]int{aboutTask: 1, aboutParent: 1, reply: 1, chatter: 0} {
		reword(t, s.Owner, seq, "Never mind")
		assert.Len(t, unread(t, coder, run), corrections, seq)
	}
}

func TestAReplyThatMissedACorrectionIsOpenedAgain(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	seq := say(t, s.Owner, api.ChatSendInput{Text: "@coder drop PROD"})
	say(t, s.Owner, api.ChatSendInput{Text: "@coder thanks"})
	reply := take(t, coder).Run
	reword(t, s.Owner, seq, "@coder drop STAGING")
	end(t, coder, reply, api.EndCompleted)
	again := take(t, coder)
	require.Len(t, again.Messages, 1)
	require.Equal(t, "@coder drop STAGING", again.Messages[0].Data.Text)
	end(t, coder, again.Run, api.EndCompleted)
	require.Nil(t, take(t, coder).Run)
}

func TestAnEditChangesWhomAMessageAddresses(t *testing.T) {
	s := board(t)
	coder, tester, colleague := s.Agent("coder"), s.Agent("tester"), s.Member("colleague", api.KindHuman, api.MemberFields{})
	seq := say(t, s.Owner, api.ChatSendInput{Text: "@coder go"})
	reword(t, s.Owner, seq, "@tester go")
	require.Nil(t, take(t, coder).Run)
	taken := take(t, tester)
	require.Equal(t, []string{"tester"}, taken.Messages[0].Data.Mentions)
	end(t, tester, taken.Run, api.EndCompleted)
	reword(t, s.Owner, seq, "go")
	reword(t, s.Owner, seq, "@tester go")
	require.Nil(t, take(t, tester).Run, "one message wakes an agent once")

	reword(t, tester, say(t, tester, api.ChatSendInput{Text: "done"}), "@coder done")
	require.Nil(t, take(t, coder).Run, "an agent's edit starts no run")

	mentions := func() []api.InboxItem { return st.Do(t, colleague, api.InboxList, api.InboxListInput{}).Items }
	st.Do(t, colleague, api.InboxRead, api.InboxReadInput{Mentions: seq})
	reword(t, s.Owner, seq, "@colleague go")
	require.Equal(t, "@colleague go", mentions()[0].Message.Data.Text, "although the message lies before the mark")
	reword(t, s.Owner, seq, "go")
	require.Empty(t, mentions())
	reword(t, s.Owner, seq, "@colleague go on")
	reword(t, s.Owner, say(t, s.Owner, api.ChatSendInput{Text: "look"}), "@colleague look")
	require.Len(t, mentions(), 2)
	st.Do(t, colleague, api.InboxRead, api.InboxReadInput{Mentions: mentions()[1].Message.Seq})
	require.Empty(t, mentions())
}

func TestAnAgentsCorrectionsStopAtTheLimit(t *testing.T) {
	s := board(t)
	ping, pong := s.Agent("ping"), s.Agent("pong")
	seq := say(t, ping, api.ChatSendInput{Text: "@pong 0"})
	run, heard := take(t, pong).Run, 0
	for i := range 20 {
		reword(t, ping, seq, fmt.Sprint("@pong ", i+1))
		for _, correction := range unread(t, pong, *run) {
			require.Empty(t, correction.Data.Steer)
			heard++
		}
	}
	require.Equal(t, 6-1, heard)
	require.Len(t, s.Events(api.EventNotice), 1)
}

func TestAnAnswerIsEditedWhereverItStands(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	answer := func(run api.Run) api.Ask {
		asked := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Text: "Which?"})
		return st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: asked.ID, Answer: "PROD"})
	}
	stored := func(a api.Ask) string { return st.Do(t, s.Owner, api.AskGet, api.AskInput{Ask: a.ID}).Answer }

	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	ofWork := answer(s.Take(coder, key))
	run := s.Take(coder, key)
	st.Refused(t, api.CodeForbidden, coder, api.ChatEdit, api.ChatEditInput{Seq: ofWork.Seq, Text: "mine"})
	reword(t, s.Owner, ofWork.Seq, "STAGING")
	require.Equal(t, "STAGING", stored(ofWork))
	require.Contains(t, unread(t, coder, run)[0].Data.Text, "STAGING")

	say(t, s.Owner, api.ChatSendInput{Text: "@coder drop it"})
	ofReply := answer(*take(t, coder).Run)
	reword(t, s.Owner, ofReply.Seq, "TEST")
	passedOn := take(t, coder).Messages[0]
	require.Equal(t, "> Which?\n\nTEST", passedOn.Data.Text)
	reword(t, s.Owner, passedOn.Seq, "> Which?\n\nSTAGING")
	require.Equal(t, "STAGING", stored(ofReply))
	require.NotRegexp(t, "PROD|TEST", encoded(t, s.Events()))

	permission := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Kind: api.AskPermission, Text: "rm"})
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: permission.ID, Answer: api.Deny})
	st.Refused(t, api.CodeConflict, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: s.Events(api.EventAskAnswered)[2].Seq, Text: api.Allow})
}

func TestAnIndexThatLagsShowsNoOldText(t *testing.T) {
	s := board(t)
	search := func() []api.Hit { return st.Do(t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: "drop"}).Items }
	seq := say(t, s.Owner, api.ChatSendInput{Text: "drop PROD"})
	observer := tb.Observe(t, s.Config.DatabaseURL)
	observer.Until("seq >= $1 from search_position", seq)
	require.Len(t, search(), 1)
	_, err := observer.Exec(t.Context(), "begin; select from search_position for update")
	require.NoError(t, err)
	reword(t, s.Owner, seq, "drop STAGING")
	require.Empty(t, search())
}

func TestARepeatedCallGivesAnAgentTheCurrentWords(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	first := say(t, s.Owner, api.ChatSendInput{Text: "@coder drop PROD"})
	taking := api.ChatTakeInput{Write: api.Write{IdempotencyKey: "take"}}
	run := st.Do(t, coder, api.ChatTake, taking).Run
	second := say(t, s.Owner, api.ChatSendInput{Text: "@coder and its backup of PROD"})
	reading := api.ChatUnreadInput{RunWrite: api.RunWrite{Run: run.ID, IdempotencyKey: "unread"}}
	st.Do(t, coder, api.ChatUnread, reading)
	reword(t, s.Owner, first, "@coder drop STAGING")
	reword(t, s.Owner, second, "@coder but keep its backup")

	again := st.Do(t, coder, api.ChatTake, taking)
	require.Equal(t, run.ID, again.Run.ID)
	require.Equal(t, "@coder drop STAGING", again.Messages[0].Data.Text)
	require.Equal(t, "@coder but keep its backup", st.Do(t, coder, api.ChatUnread, reading).Messages[0].Data.Text)
}

func TestARepeatedWriteGivesItsAuthorTheCurrentWords(t *testing.T) {
	s := tb.New(t)
	sending := api.ChatSendInput{Write: api.Write{IdempotencyKey: "send"}, Text: "drop PROD"}
	seq := say(t, s.Owner, sending)
	editing := api.ChatEditInput{Write: api.Write{IdempotencyKey: "edit"}, Seq: seq, Text: "drop TEST"}
	st.Do(t, s.Owner, api.ChatEdit, editing)
	reword(t, s.Owner, seq, "drop STAGING")
	require.Equal(t, "drop STAGING", st.Do(t, s.Owner, api.ChatSend, sending).Data.Text)
	require.Equal(t, "drop STAGING", st.Do(t, s.Owner, api.ChatEdit, editing).Data.Text)
}

func TestAnEditThatRacesWithItsDeliveryIsNeverMissed(t *testing.T) {
	s := tb.New(t)
	coder, key := s.Agent("coder"), s.Todo("WEB", "T", api.TaskFields{}).Key
	reading := api.ChatUnreadInput{RunWrite: tb.In(s.Take(coder, key))}
	for range 60 {
		seq := say(t, s.Owner, api.ChatSendInput{Task: key, Text: "drop PROD"})
		var editing sync.WaitGroup
		editing.Go(func() {
			assert.NoError(t, s.Owner.Call(t.Context(), api.ChatEdit.Name, api.ChatEditInput{Seq: seq, Text: "drop STAGING"}, nil))
		})
		heard := st.Do(t, coder, api.ChatUnread, reading).Messages
		editing.Wait()
		heard = append(heard, st.Do(t, coder, api.ChatUnread, reading).Messages...)
		require.Contains(t, heard[len(heard)-1].Data.Text, "drop STAGING")
	}
}
