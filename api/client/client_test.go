package client_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), st.Patience)
	t.Cleanup(cancel)
	return ctx
}

func dial(t *testing.T, c *client.Client, opts client.SocketOptions) *client.Socket {
	t.Helper()
	opts.MinBackoff, opts.MaxBackoff = 5*time.Millisecond, 50*time.Millisecond
	socket, err := c.Dial(patient(t), opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, socket.Close()) })
	return socket
}

func subscribe(t *testing.T, socket *client.Socket) *client.Subscription {
	t.Helper()
	sub, err := socket.Subscribe(patient(t), api.EventSubscribeInput{Types: []api.EventType{api.EventMessage}})
	require.NoError(t, err)
	return sub
}

func next(t *testing.T, sub *client.Subscription) api.Event {
	t.Helper()
	event, err := sub.Next(patient(t))
	require.NoError(t, err)
	return event
}

func say(t *testing.T, c api.Caller, text string) api.Event {
	t.Helper()
	return st.Do(t, c, api.ChatSend, api.ChatSendInput{Text: text})
}

func TestSocketSurvivesARestartAndLeaksNothing(t *testing.T) {
	s := st.New(t)
	others := goleak.IgnoreCurrent()
	connected, lost := make(chan struct{}, 10), make(chan struct{}, 1)
	socket := dial(t, s.Owner, client.SocketOptions{
		OnConnect: func(ctx context.Context, _ *client.Socket) { connected <- struct{}{}; <-ctx.Done() },
		OnDisconnect: func(error) {
			select {
			case lost <- struct{}{}:
			default:
			}
		},
	})
	sub := subscribe(t, socket)
	s.Stop()
	<-lost
	sent := make(chan error)
	go func() {
		sent <- socket.Call(t.Context(), api.ChatSend.Name, api.ChatSendInput{Text: "while away"}, nil)
	}()
	s.Restart()
	require.NoError(t, <-sent)
	assert.Equal(t, "while away", next(t, sub).Data.Text)

	require.NoError(t, socket.Close())
	assert.Len(t, connected, 2)
	_, err := sub.Next(patient(t))
	require.ErrorIs(t, err, client.ErrClosed)
	require.ErrorIs(t, socket.Call(t.Context(), api.MemberMe.Name, nil, nil), client.ErrClosed)
	s.Stop()
	goleak.VerifyNone(t, others)
}

func TestSubscriptionTellsOfARestoreAndGoesOn(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	sub := subscribe(t, dial(t, s.Owner, client.SocketOptions{}))
	db, err := pgx.Connect(t.Context(), s.Config.DatabaseURL)
	require.NoError(t, err)
	defer db.Close(t.Context())
	_, err = db.Exec(t.Context(), "update log_head set epoch = 'restored'")
	require.NoError(t, err)

	_, err = sub.Next(patient(t))
	assert.Equal(t, api.CodeResync, api.CodeOf(err))
	assert.Equal(t, "restored", sub.Position().Epoch)
	assert.Equal(t, say(t, s.Owner, "afresh"), next(t, sub))
}

func TestConsumerThatFallsBehindMissesNothing(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	socket := dial(t, s.Owner, client.SocketOptions{})
	replaced := subscribe(t, socket)
	sub, err := socket.Subscribe(t.Context(), api.EventSubscribeInput{After: new(int64)})
	require.NoError(t, err)
	_, err = replaced.Next(patient(t))
	require.ErrorIs(t, err, client.ErrReplaced)

	plan := api.TaskPlanInput{Project: "WEB"}
	for i := range 400 {
		plan.Tasks = append(plan.Tasks, api.PlannedTask{Ref: strconv.Itoa(i), Title: "task"})
	}
	st.Do(t, socket, api.TaskPlan, plan)
	last := say(t, socket, "last")
	s.WaitEvent(func(e api.Event) bool { return e.Seq == last.Seq })
	for seq := int64(1); seq <= last.Seq; seq++ {
		require.Equal(t, seq, next(t, sub).Seq)
	}
}

func TestSocketStopsForGoodWhenItsTokenDoes(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	agent := s.Agent("coder")
	socket := dial(t, agent.Client, client.SocketOptions{})
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", Disabled: api.Set(true)})
	<-socket.Done()
	assert.Equal(t, api.CodeUnauthenticated, api.CodeOf(socket.Err()))
	st.Refused(t, api.CodeUnauthenticated, socket, api.MemberMe, api.Empty{})
	_, err := agent.Dial(patient(t), client.SocketOptions{KeepTrying: true})
	assert.Equal(t, api.CodeUnauthenticated, api.CodeOf(err))
}

func TestSocketWaitsOutARateLimit(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.RateLimit = 1 })
	socket := dial(t, s.Owner, client.SocketOptions{})
	first := say(t, socket, "one")
	say(t, socket, "two")
	assert.Equal(t, first.Seq+2, say(t, socket, "three").Seq)
	st.Refused(t, api.CodeTooLarge, socket, api.ChatSend, api.ChatSendInput{Text: strings.Repeat("a", 5<<20)})
}

func TestCancelledTakeTakesNothing(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.MaxCalls = 1 })
	socket := dial(t, s.Agent("coder").Client, client.SocketOptions{})
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := api.TaskTake.Call(ctx, socket, api.TaskTakeInput{WaitSeconds: 50})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	// This needs the one slot, which the take must have left.
	ctx, cancel = context.WithTimeout(t.Context(), 40*time.Second)
	defer cancel()
	require.NoError(t, socket.Call(ctx, api.MemberMe.Name, nil, nil))
}

func TestWatchShowsOnlyOwnProjects(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	agent := s.Agent("coder")
	var runs []string
	for _, key := range []string{"FAR", "OWN"} {
		s.Project(key, api.ProjectFields{})
		runs = append(runs, st.Do(t, agent, api.TaskTake, api.TaskTakeInput{Task: s.Todo(key, "a", api.TaskFields{}).Key}).Run.ID)
	}
	viewer := s.Member("viewer", api.KindHuman, api.MemberFields{Level: api.LevelViewer, Projects: api.Set([]string{"OWN"})})
	activity, err := dial(t, viewer.Client, client.SocketOptions{}).Watch(t.Context())
	require.NoError(t, err)
	// Activity is only a hint, so the transcripts grow until one arrives.
	for index, ctx := 0, patient(t); ; index++ {
		for _, run := range runs {
			st.Do(t, agent, api.RunAppend, api.RunAppendInput{
				RunWrite: api.RunWrite{Run: run}, Index: index, Entries: []api.Entry{{Kind: api.EntryText, Text: "step"}}})
		}
		select {
		case got := <-activity:
			assert.Equal(t, "OWN-1", got.Task)
			return
		case <-time.After(time.Second):
			require.NoError(t, ctx.Err())
		}
	}
}

func TestFilesStream(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	read := func(content *client.Content, err error) string {
		require.NoError(t, err)
		defer content.Close()
		data, err := io.ReadAll(content)
		require.NoError(t, err)
		return string(data)
	}
	const path = "документы/50% #1?.txt"
	first, err := s.Owner.Upload(t.Context(), "WEB", path, strings.NewReader("first"), client.UploadOptions{})
	require.NoError(t, err)
	assert.Equal(t, path, first.Path)
	_, err = s.Owner.Upload(t.Context(), "WEB", path, strings.NewReader("second"), client.UploadOptions{Version: 1})
	require.NoError(t, err)

	assert.Equal(t, "con", read(s.Owner.Download(t.Context(), "WEB", path, client.DownloadOptions{Range: "bytes=2-4"})))
	assert.Equal(t, "first", read(s.Owner.Download(t.Context(), "WEB", path, client.DownloadOptions{Version: 1})))
	assert.Equal(t, "first", read(s.Owner.Attachment(t.Context(), first.ID)))
}

func TestAnswersOfSomethingElseAreExplained(t *testing.T) {
	t.Parallel()
	for status, says := range map[int]string{502: "unavailable", 413: "too_large", 301: "redirects to", 404: "is a Team Board server"} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if status == 301 {
				w.Header().Set("Location", "/elsewhere")
			}
			w.WriteHeader(status)
		}))
		c := client.New(proxy.URL, "token")
		assert.ErrorContains(t, c.Call(t.Context(), api.MemberMe.Name, nil, nil), says)
		_, err := c.Dial(t.Context(), client.SocketOptions{})
		assert.ErrorContains(t, err, says)
		proxy.Close()
	}
}
