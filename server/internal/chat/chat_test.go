package chat_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func board(t *testing.T) *st.Server {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	return s
}

func end(t *testing.T, agent api.Caller, run *api.Run, how api.EndReason) {
	st.Do(t, agent, api.RunEnd, api.RunEndInput{RunWrite: api.RunWrite{Run: run.ID}, EndReason: how})
}

func TestOnlyAnAddressedAgentWakes(t *testing.T) {
	s := board(t)
	coder, bridge := s.Agent("coder"), s.Member("telegram", api.KindBridge, api.MemberFields{})
	s.Agent("architect")
	st.Do(t, s.Owner, api.BoardUpdate, api.BoardUpdateInput{Responder: api.Set("architect")})
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	s.Take(coder, key)
	said := st.Do(t, coder, api.ChatSend, api.ChatSendInput{Task: key, Text: "note to @coder"})
	require.Empty(t, said.Data.Wakes)

	for text, want := range map[string][]string{
		"hello":                              {"architect"},
		"(@Coder), посмотри":                 {"coder"},
		"@coder- and @architect, @coder":     {"coder", "architect"},
		"me@coder.example `@coder` @coder/x": {"architect"},
	} {
		require.Equal(t, want, st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: text}).Data.Wakes, text)
	}
	require.Empty(t, st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "hello"}).Data.Wakes)
	reply := st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{ReplyTo: said.Seq, Text: "why?"})
	require.Equal(t, key, reply.Task)
	require.Equal(t, []string{"coder"}, reply.Data.Wakes)
	guest := st.Do(t, bridge, api.ChatSend, api.ChatSendInput{Write: api.Write{OnBehalfOf: "telegram:1"}, Guest: "Visitor", Text: "@coder go"})
	require.Equal(t, api.EventData{Text: "@coder go", Guest: "Visitor", Mentions: []string{"coder"}}, guest.Data)
	require.Empty(t, guest.Actor)
}

func TestAMessageIsDeliveredWhenItsReplyCompletes(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	for _, text := range []string{"@coder one", "@coder two"} {
		st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: text})
	}
	for range 3 {
		taken := st.Do(t, coder, api.ChatTake, api.ChatTakeInput{})
		require.Len(t, taken.Messages, 2)
		require.Nil(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run)
		end(t, coder, taken.Run, api.EndFailed)
	}
	require.Nil(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run)
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: "retry"})

	asking := st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run
	question := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: api.RunWrite{Run: asking.ID}, Text: "Which?"})
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "Both"})
	answered := st.Do(t, coder, api.ChatTake, api.ChatTakeInput{})
	require.Equal(t, "> Which?\n\nBoth", answered.Messages[0].Data.Text)
	end(t, coder, answered.Run, api.EndCompleted)
	require.Equal(t, api.Messages{Messages: []api.Event{}}, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}))
}

func TestAHoldersMessagesAndSteersReachItsRunOnce(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	run := api.RunWrite{Run: s.Take(coder, key).ID}
	st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Task: key, Text: "mind the tests"})
	st.Do(t, s.Owner, api.RunSteer, api.RunSteerInput{RunWrite: run, Text: "stop that"})
	require.Nil(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run)
	unread := st.Do(t, coder, api.ChatUnread, api.ChatUnreadInput{RunWrite: run}).Messages
	require.Len(t, unread, 2)
	require.Equal(t, run.Run, unread[1].Data.Steer)
	require.Empty(t, st.Do(t, coder, api.ChatUnread, api.ChatUnreadInput{RunWrite: run}).Messages)
}

func TestEchoingAgentsStopAtTheLimit(t *testing.T) {
	for _, namesRun := range []bool{true, false} {
		t.Run(fmt.Sprint("names its run: ", namesRun), func(t *testing.T) {
			s := board(t)
			agents := []st.Member{s.Agent("ping"), s.Agent("pong")}
			st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "@ping go"})
			runs := 0
			for ; runs < 20; runs++ {
				agent := agents[runs%2]
				run := st.Do(t, agent, api.ChatTake, api.ChatTakeInput{}).Run
				if run == nil {
					break
				}
				answer := api.ChatSendInput{Task: s.Todo("WEB", "A new thread", api.TaskFields{}).Key, Text: "@" + agents[1-runs%2].Name}
				if namesRun {
					answer.Run = run.ID
				}
				st.Do(t, agent, api.ChatSend, answer)
				end(t, agent, run, api.EndCompleted)
			}
			require.Equal(t, 1+6, runs)
			require.Len(t, s.Events(api.EventNotice), 1)
		})
	}
}

func TestOnlyItsAuthorEditsAMessage(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	said := st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "helo"})
	st.Refused(t, api.CodeForbidden, coder, api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: "mine"})
	st.Refused(t, api.CodeInvalid, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: " "})
	edit := st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: "hello"})
	require.Equal(t, api.EventData{Edits: said.Seq, Text: "hello"}, edit.Data)
	newest := st.Do(t, s.Owner, api.EventList, api.EventListInput{Project: "web", Types: []api.EventType{api.EventMessage, api.EventMessageEdited}}).Items
	require.WithinDuration(t, edit.At, *newest[1].Data.EditedAt, 0)
	said.Data.Text, said.Data.EditedAt = "hello", newest[1].Data.EditedAt
	require.Equal(t, []api.Event{edit, said}, newest)
}
