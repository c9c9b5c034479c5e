package member_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestPresenceIsQuietWhileALinkFlapsBetweenServers(t *testing.T) {
	t.Parallel()
	// Nothing here comes by a timer: a socket counts for two and a half hours, and an arrival makes a server look.
	var clock testclock.Clock
	s := st.New(t, clock.Use, func(c *server.Config) { c.Heartbeat = time.Hour })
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
	require.NoError(t, connect(s.URL(), gone).Close())
	arrived := func(m st.Member) {
		s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected && e.Actor == m.Name })
	}
	arrived(steady)
	arrived(gone)
	clock.Advance(2 * time.Hour)
	require.NoError(t, connect(s.URL(), steady).Close())
	clock.Advance(time.Hour)
	st.Do(t, s.Member("visitor", api.KindHuman, api.MemberFields{}), api.MemberMe, api.Empty{})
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

func TestPongsAloneKeepAnAgentOnline(t *testing.T) {
	t.Parallel()
	var clock testclock.Clock
	s := st.New(t, clock.Use, func(c *server.Config) { c.Heartbeat = 500 * time.Millisecond })
	socket, err := client.New(s.URL(), s.Agent("quiet").Token).Dial(t.Context(), client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected })
	clock.Advance(time.Hour)
	tb.Observe(t, s.Config.DatabaseURL).Until("until > $1 from presence where member = 'quiet'", clock.Now())
}
