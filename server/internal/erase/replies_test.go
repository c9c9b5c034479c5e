package erase_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestRepliesAreShownAndGoWithTheMessage(t *testing.T) {
	s := tb.New(t)
	coder, anna := s.Agent("coder"), s.Member("anna", api.KindHuman, api.MemberFields{})
	said := say(t, anna, api.ChatSendInput{Project: "WEB", Text: "@coder the pin is q7z"})
	next := say(t, anna, api.ChatSendInput{Project: "WEB", Text: "@coder and hurry"})
	answer := say(t, coder, api.ChatSendInput{ReplyTo: next.Seq, Text: "Using q7z"})
	owners := say(t, s.Owner, api.ChatSendInput{ReplyTo: answer.Seq, Text: "Careful"})
	again := say(t, coder, api.ChatSendInput{ReplyTo: owners.Seq, Text: "I meant q7z"})
	apart := say(t, coder, api.ChatSendInput{Project: "WEB", Text: "Something else"})

	require.Equal(t, []api.Reply{
		{Seq: answer.Seq, Author: "coder", Text: "Using q7z", ByAgent: true, MayDelete: true},
		{Seq: owners.Seq, Author: "owner", Text: "Careful"},
		{Seq: again.Seq, Author: "coder", Text: "I meant q7z", ByAgent: true, MayDelete: true},
	}, st.Do(t, anna, api.ChatReplies, api.ChatRepliesInput{Seq: said.Seq}).Items)
	st.Refused(t, api.CodeForbidden, anna, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq, Replies: []int64{answer.Seq, owners.Seq}})
	st.Refused(t, api.CodeInvalid, anna, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq, Replies: []int64{apart.Seq}})
	require.Equal(t, "Using q7z", textAt(t, s, answer.Seq))

	st.Do(t, anna, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq, Replies: []int64{answer.Seq, again.Seq}})
	require.NotContains(t, replay(t, s), "q7z")
	require.Equal(t, "reply_to", st.Refused(t, api.CodeNotFound, coder, api.ChatSend, api.ChatSendInput{ReplyTo: said.Seq, Text: "q7z"}).Field)
	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: owners.Seq, Text: "Careful, @anna"})
}
