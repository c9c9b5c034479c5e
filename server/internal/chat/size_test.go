package chat_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestLongMessagesComeInRepliesOfBoundedSize(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	var sent, got []int64
	for range 45 {
		sent = append(sent, st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "@coder " + strings.Repeat(".", 250_000)}).Seq)
	}
	receive := func(reply api.Messages) api.Messages {
		encoded, err := json.Marshal(reply.Messages)
		require.NoError(t, err)
		require.LessOrEqual(t, len(encoded), store.PageBytes+1)
		for _, message := range reply.Messages {
			got = append(got, message.Seq)
		}
		return reply
	}
	// What neither the take nor one look had room for outlasts the run, and opens the next.
	first := *receive(st.Do(t, coder, api.ChatTake, api.ChatTakeInput{})).Run
	require.NotEmpty(t, receive(st.Do(t, coder, api.ChatUnread, api.ChatUnreadInput{RunWrite: tb.In(first)})).Messages)
	st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(first), EndReason: api.EndCompleted})
	receive(st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}))
	require.Equal(t, sent, got)
}
