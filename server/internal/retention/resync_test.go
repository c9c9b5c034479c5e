package retention_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	st "uix.su/teamboard/server/servertest"
)

func (b board) subscribe(in api.EventSubscribeInput) (*client.Subscription, error) {
	socket, err := b.Owner.Dial(b.t.Context(), client.SocketOptions{})
	require.NoError(b.t, err)
	b.t.Cleanup(func() { _ = socket.Close() })
	return socket.Subscribe(b.t.Context(), in)
}

func TestAReaderThatWouldMissEventsGetsResync(t *testing.T) {
	b := newBoard(t)
	b.life("Old")
	firstPage := st.Do(t, b.Owner, api.EventList, api.EventListInput{After: new(int64), Page: api.Page{Limit: 2}})
	head := b.head()
	b.clock.Advance(8 * day)
	b.keep(7, head)
	b.Restart() // so that nothing comes from memory
	oldest := st.Do(t, b.Owner, api.RetentionGet, api.Empty{}).OldestCursor
	chat := []api.EventType{api.EventMessage}

	for name, c := range map[string]struct {
		after  int64
		types  []api.EventType
		resync bool
	}{
		"from the start":                {0, nil, true},
		"just before the last removed":  {oldest - 1, nil, true},
		"of a routine type":             {0, []api.EventType{api.EventMessage, api.EventRunEnded}, true},
		"at the last removed":           {oldest, nil, false},
		"of types that are never taken": {0, chat, false},
	} {
		page, listErr := api.EventList.Call(t.Context(), b.Owner, api.EventListInput{After: &c.after, Types: c.types})
		events, subscribeErr := b.subscribe(api.EventSubscribeInput{After: &c.after, Types: c.types})
		if c.resync {
			require.Equal(t, []api.Code{api.CodeResync, api.CodeResync}, []api.Code{api.CodeOf(listErr), api.CodeOf(subscribeErr)}, name)
			continue
		}
		require.NoError(t, listErr, name)
		require.NoError(t, subscribeErr, name)
		require.NotEmpty(t, page.Items, name)
		for _, listed := range page.Items {
			pushed, err := events.Next(t.Context())
			require.NoError(t, err, name)
			require.Equal(t, listed.Seq, pushed.Seq, name)
		}
	}

	st.Refused(t, api.CodeResync, b.Owner, api.EventList, api.EventListInput{After: new(int64), Page: api.Page{Cursor: firstPage.NextCursor}})
	require.Len(t, st.Do(t, b.Owner, api.EventList, api.EventListInput{Before: head + 1}).Items, len(b.log(head)), "history is read backwards as ever")
}

func TestASubscriberThatIsOvertakenGetsResync(t *testing.T) {
	b := newBoard(t)
	b.life("Old")
	b.Restart()
	// As when a batch commits just after the subscription was accepted.
	b.Exec("delete from events where seq = 5")
	socket, err := b.Owner.Dial(t.Context(), client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	events, err := socket.Subscribe(t.Context(), api.EventSubscribeInput{After: new(int64)})
	require.NoError(t, err)
	b.Exec("update compaction set last_removed = 5")

	for seq := int64(1); seq < 5; seq++ {
		event, err := events.Next(t.Context())
		require.NoError(t, err)
		require.Equal(t, seq, event.Seq)
	}
	_, err = events.Next(t.Context())
	require.Equal(t, api.CodeResync, api.CodeOf(err))
}
