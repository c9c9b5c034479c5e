package transport_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestBadFramesGetErrorsAndTheSocketLives(t *testing.T) {
	t.Parallel()
	socket := dial(t, st.New(t), owner)
	call := func(method, params string) string {
		return `{"jsonrpc":"2.0","id":"a","method":"` + method + `","params":` + params + `}`
	}
	for _, c := range []struct {
		frame, id string
		rpcCode   int
		code      api.Code
	}{
		{`{"jsonrpc":`, "null", -32700, api.CodeInvalid},
		{`[` + call("member.me", "{}") + `]`, "null", -32600, api.CodeInvalid},
		{`{"id":7,"method":"member.me"}`, "7", -32600, api.CodeInvalid},
		{`{"jsonrpc":"2.0","id":{},"method":"member.me"}`, "null", -32600, api.CodeInvalid},
		{call("task.fly", "{}"), `"a"`, -32601, api.CodeNotFound},
		{call("member.me", "[]"), `"a"`, -32602, api.CodeInvalid},
		{call("chat.send", "{\"text\":\"\xff\"}"), `"a"`, -32602, api.CodeInvalid},
		{call("chat.send", `{"text":"`+strings.Repeat("a", api.MaxRequestBytes)+`"}`), `"a"`, -32000, api.CodeTooLarge},
		{call("task.get", `{"task":"NO-1"}`), `"a"`, -32000, api.CodeNotFound},
		{call("event.subscribe", `{"after":-1}`), `"a"`, -32602, api.CodeInvalid},
		{call("event.subscribe", `{"after":"x"}`), `"a"`, -32602, api.CodeInvalid},
		{call("event.subscribe", `{"after":999}`), `"a"`, -32000, api.CodeResync},
		{call("event.subscribe", `{"after":0,"epoch":"other"}`), `"a"`, -32000, api.CodeResync},
	} {
		socket.send(c.frame)
		got := socket.receive()
		assert.Equal(t, []any{c.id, c.rpcCode, c.code}, []any{string(got.ID), got.Error.Code, got.Error.Data.Code}, "%.100s", c.frame)
	}
	socket.send(`{"jsonrpc":"2.0","method":"member.me"}`)
	assert.JSONEq(t, "0", string(socket.call("member.me", "{}").ID), "a notification gets no answer")
}

func TestCallsRunConcurrentlyWithinTheCaps(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.MaxCalls, c.MaxSockets = 2, 1 })
	s.Project("WEB", api.ProjectFields{})
	agent := s.Agent("coder")
	socket := dial(t, s, bearer(agent.Token))
	assert.Equal(t, 429, dialStatus(t, s, bearer(agent.Token)))

	socket.start("1", "task.take", `{"wait_seconds":50}`)
	socket.start("2", "task.take", `{"wait_seconds":50}`)
	assert.Equal(t, api.CodeRateLimited, socket.call("member.me", "{}").Error.Data.Code)
	st.Refused(t, api.CodeRateLimited, agent, api.MemberMe, api.Empty{})

	socket.send(`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":2}}`)
	assert.Equal(t, "2", string(socket.receive().ID))
	s.Todo("WEB", "one", api.TaskFields{})
	taken := socket.receive()
	assert.Equal(t, "1", string(taken.ID))
	assert.Contains(t, string(taken.Result), "WEB-1")

	waitMetric(t, s, "teamboard_calls_open 0")
	socket.start("3", "task.take", `{"wait_seconds":50}`)
	waitMetric(t, s, "teamboard_calls_open 1")
	require.NoError(t, socket.CloseNow())
	waitMetric(t, s, "teamboard_sockets 0")
	assert.Equal(t, api.StatusTodo, s.Task(s.Todo("WEB", "two", api.TaskFields{}).Key).Status, "a closed socket takes nothing")
	assert.Equal(t, 101, dialStatus(t, s, bearer(agent.Token)))
}

func TestSubscriptionIsReplaced(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("ONE", api.ProjectFields{})
	s.Project("TWO", api.ProjectFields{})
	socket := dial(t, s, owner)
	for _, key := range []string{"ONE", "TWO"} {
		assert.Contains(t, string(socket.call("event.subscribe", `{"project":"`+strings.ToLower(key)+`"}`).Result), "epoch")
		assert.Equal(t, api.CodeNotFound, socket.call("event.subscribe", `{"project":"NONE"}`).Error.Data.Code)
		s.Todo("ONE", "a", api.TaskFields{})
		s.Todo("TWO", "a", api.TaskFields{})
		got := socket.receive()
		assert.Equal(t, []string{api.NotifyEvent, key}, []string{got.Method, got.Params.Project})
	}
}

func TestRevocationClosesSocketsOnEveryServer(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	peer, agent := s.Peer(), s.Agent("coder")
	second := st.Do(t, s.Owner, api.TokenCreate, api.TokenCreateInput{Member: "coder", Label: "second"})
	near, far, kept := dial(t, s, bearer(second.Token)), dial(t, peer, bearer(second.Token)), dial(t, peer, bearer(agent.Token))
	far.call("event.subscribe", `{"types":["message"]}`)

	st.Do(t, s.Owner, api.TokenRevoke, api.TokenRevokeInput{ID: second.ID})
	st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "after the revocation"})
	_, frame, err := far.Read(far.ctx)
	require.Error(t, err, string(frame))
	near.closeStatus()
	assert.Contains(t, string(kept.call("member.me", "{}").Result), "coder")

	go func() {
		_, err := api.MemberUpdate.Call(t.Context(), s.Owner, api.MemberUpdateInput{Member: "coder", Disabled: api.Set(true)})
		assert.NoError(t, err)
	}()
	assert.EqualValues(t, 4401, kept.closeStatus())
	st.Refused(t, api.CodeUnauthenticated, agent, api.MemberMe, api.Empty{})
}

func TestSlowReaderIsDisconnectedAndResumes(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.StallTimeout, c.Heartbeat = 2*time.Second, time.Hour })
	messages := api.EventSubscribeInput{Types: []api.EventType{api.EventMessage}}
	socket, err := s.Owner.Dial(t.Context(), client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	quick, err := socket.Subscribe(t.Context(), messages)
	require.NoError(t, err)
	slow := dial(t, s, owner)
	slow.call("event.subscribe", `{"types":["message"]}`)

	// More than the kernel's buffers hold: JSON writes each "<" as six bytes.
	var sent []int64
	for range 12 {
		sent = append(sent, st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: strings.Repeat("<", 200<<10)}).Seq)
		event, err := quick.Next(slow.ctx)
		require.NoError(t, err)
		require.Equal(t, sent[len(sent)-1], event.Seq)
	}
	waitMetric(t, s, "teamboard_sockets 1")

	first := slow.receive().Params.Seq
	resumed := dial(t, s, owner)
	resumed.call("event.subscribe", `{"types":["message"],"after":`+strconv.FormatInt(first, 10)+`}`)
	got := []int64{first}
	for len(got) < len(sent) {
		got = append(got, resumed.receive().Params.Seq)
	}
	assert.Equal(t, sent, got)
}

func TestASocketReadsOnlyAFewPagesAtOnce(t *testing.T) {
	t.Parallel()
	const asked = 30
	s := st.New(t)
	socket, observer := dial(t, s, owner), tb.Observe(t, s.Config.DatabaseURL)
	_, err := observer.Exec(t.Context(), "begin; lock table templates")
	require.NoError(t, err)
	for i := range asked {
		socket.start(strconv.Itoa(100+i), "template.list", "{}")
	}
	// All of them at once would leave no connection for this call.
	socket.call("member.me", "{}")
	observer.Until("count(*) = 8 from pg_locks where relation = 'templates'::regclass and not granted and database = (select oid from pg_database where datname = current_database())")
	_, err = observer.Exec(t.Context(), "rollback")
	require.NoError(t, err)
	for range asked {
		assert.Zero(t, socket.receive().Error)
	}
}

func TestTwoMissedPingsEndASocket(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.Heartbeat = 300 * time.Millisecond })
	dial(t, s, bearer(s.Agent("frozen").Token))
	s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentOffline })
	waitMetric(t, s, "teamboard_sockets 0")
}

func TestShutdownAnswersWaitingCalls(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	agent := s.Agent("coder")
	socket, overHTTP, stopped := dial(t, s, bearer(agent.Token)), make(chan error, 1), make(chan struct{})
	socket.start("1", "task.take", `{"wait_seconds":50}`)
	go func() {
		_, err := api.TaskTake.Call(t.Context(), agent, api.TaskTakeInput{WaitSeconds: 50})
		overHTTP <- err
	}()
	waitMetric(t, s, "teamboard_calls_open 2")
	go func() {
		defer close(stopped)
		s.Stop()
	}()
	assert.Equal(t, api.CodeUnavailable, socket.receive().Error.Data.Code)
	assert.Equal(t, websocket.StatusGoingAway, socket.closeStatus())
	assert.Equal(t, api.CodeUnavailable, api.CodeOf(<-overHTTP))
	<-stopped
}
