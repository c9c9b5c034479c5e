package member_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

func TestPresenceIsQuietWhileALinkFlapsBetweenServers(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.Heartbeat = 2 * time.Second })
	servers, steady, gone := []*st.Server{s, s.Peer()}, s.Agent("steady"), s.Agent("gone")
	connect := func(url string, m st.Member) *client.Socket {
		socket, err := client.New(url, m.Token).Dial(t.Context(), client.SocketOptions{})
		require.NoError(t, err)
		st.Do(t, socket, api.MemberMe, api.Empty{})
		return socket
	}
	online := func(m st.Member) bool {
		return st.Do(t, s.Owner, api.MemberGet, api.MemberInput{Member: m.Name}).Online
	}
	assert.False(t, online(steady))

	for i := range 6 {
		require.NoError(t, connect(servers[i%2].URL(), steady).Close())
	}
	// From here on only its pongs speak for it.
	defer connect(s.URL(), steady).Close()
	require.NoError(t, connect(s.URL(), gone).Close())
	left := s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentOffline })
	assert.Equal(t, []any{"gone", false}, []any{left.Data.Member.Name, left.Data.Member.Online})
	assert.Equal(t, []bool{true, false}, []bool{online(steady), online(gone)})

	st.Do(t, gone, api.MemberMe, api.Empty{})
	s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected && e.Seq > left.Seq })
	var story []string
	for _, e := range s.Events(api.EventAgentConnected, api.EventAgentOffline) {
		story = append(story, e.Actor+" "+string(e.Type))
	}
	assert.ElementsMatch(t, []string{"steady agent_connected", "gone agent_connected", "gone agent_offline", "gone agent_connected"}, story)
}
