package callback_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func onLoopback(c *server.Config) {
	c.CallbackNetworks, c.CallbackBackoff = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}, time.Microsecond
}

type post struct {
	api.Event
	header http.Header
	body   []byte
}

// receiver is the far end of one callback.
type receiver struct {
	t *testing.T
	api.NewCallback
	posts chan post
}

// listen makes a callback whose posts get the status that answer chooses.
func listen(t *testing.T, s *servertest.Server, member string, answer func(api.Event) int, types ...api.EventType) receiver {
	r := receiver{t: t, posts: make(chan post, 1000)}
	far := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		assert.Equal(t, "/secret-path", request.URL.Path, "a redirect was followed")
		got := post{header: request.Header}
		var err error
		if got.body, err = io.ReadAll(request.Body); err != nil {
			return // the tracker was stopped in mid-post
		}
		assert.NoError(t, json.Unmarshal(got.body, &got.Event))
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(answer(got.Event))
		r.posts <- got
	}))
	t.Cleanup(far.Close)
	r.NewCallback = servertest.Do(t, s.Owner, api.CallbackCreate, api.CallbackCreateInput{Member: member, URL: far.URL + "/secret-path", Types: types})
	return r
}

func accept(api.Event) int { return http.StatusNoContent }

// next returns the next post of a type, and verifies the signature of each post on the way.
func (r receiver) next(wanted api.EventType) post {
	r.t.Helper()
	verifier, err := webhooks.NewWebhook(r.Secret)
	require.NoError(r.t, err)
	for {
		select {
		case got := <-r.posts:
			require.NoError(r.t, verifier.Verify(got.body, got.header))
			require.Error(r.t, verifier.Verify(append(got.body, ' '), got.header))
			if got.Type == wanted {
				return got
			}
		case <-time.After(servertest.Patience):
			r.t.Fatalf("no %s was posted", wanted)
		}
	}
}

func TestACallbackOnlyAgentTakesAndFinishesATask(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, onLoopback)
	s.Project("WEB", api.ProjectFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})})
	s.Project("HR", api.ProjectFields{})
	agent := s.Member("hook", api.KindAgent, api.MemberFields{Projects: api.Set([]string{"WEB"})})
	r := listen(t, s, "hook", accept, api.EventTaskCreated, api.EventTaskUpdated)

	r.next(api.CallbackPing)
	require.Equal(t, "hook", s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected }).Actor, "before any call of its own")

	s.Todo("HR", "Not for this agent", api.TaskFields{})
	s.Todo("WEB", "Write the notes", api.TaskFields{})
	created := r.next(api.EventTaskCreated)
	require.Equal(t, "WEB-1", created.Task)
	taken := servertest.Do(t, agent, api.TaskTake, api.TaskTakeInput{Task: created.Task})
	require.Equal(t, api.StatusInProgress, r.next(api.EventTaskUpdated).Data.Task.Status)
	servertest.Do(t, agent, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: taken.Run.ID}, Result: "Written"})
	for status := api.StatusInReview; status != api.StatusDone; {
		status = r.next(api.EventTaskUpdated).Data.Task.Status
	}
	require.Equal(t, "Written", s.Task("WEB-1").Result)
}

func TestEventsArriveInOrderThroughFailuresTwoServersAndARestart(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, onLoopback)
	s.Peer()
	s.Agent("hook")
	var count atomic.Int32
	r := listen(t, s, "hook", func(api.Event) int {
		if count.Add(1)%7 == 0 {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	}, api.EventMessage)
	const total = 40
	for i := range total {
		if i == total/2 {
			s.Restart()
		}
		servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: strconv.Itoa(i)})
	}
	var last post
	repeats := 0
	for i := 0; i < total; {
		got := r.next(api.EventMessage)
		if got.Seq == last.Seq {
			require.Equal(t, last.header.Get("webhook-id"), got.header.Get("webhook-id"))
			repeats++
			continue
		}
		require.Equal(t, strconv.Itoa(i), got.Data.Text)
		require.NotEqual(t, last.header.Get("webhook-id"), got.header.Get("webhook-id"))
		last, i = got, i+1
	}
	require.Positive(t, repeats)
}

func TestGivingUpIsReportedAndResumingLosesNothing(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, onLoopback)
	s.Agent("hook")
	var status atomic.Int32
	status.Store(http.StatusTemporaryRedirect)
	r := listen(t, s, "hook", func(api.Event) int { return int(status.Load()) }, api.EventMessage)
	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "first"})
	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "second"})

	notice := s.WaitEvent(func(e api.Event) bool { return e.Data.Code == "callback_failed" })
	require.Contains(t, notice.Data.Text, "HTTP 307")
	require.NotContains(t, notice.Data.Text, "secret-path")
	state := servertest.Do(t, s.Owner, api.CallbackList, api.CallbackListInput{Member: "HOOK"}).Items[0]
	require.Equal(t, []any{api.CallbackFailed, 20}, []any{state.State, state.Failures})
	for range state.Failures {
		require.Equal(t, "first", r.next(api.EventMessage).Data.Text)
	}

	status.Store(http.StatusOK)
	require.Equal(t, api.CallbackActive, servertest.Do(t, s.Owner, api.CallbackResume, api.CallbackInput{ID: r.ID}).State)
	require.Equal(t, "first", r.next(api.EventMessage).Data.Text)
	require.Equal(t, "second", r.next(api.EventMessage).Data.Text)
	require.NotNil(t, servertest.Do(t, s.Owner, api.CallbackDelete, api.CallbackInput{ID: r.ID}).DeliveredAt)
	servertest.Refused(t, api.CodeNotFound, s.Owner, api.CallbackDelete, api.CallbackInput{ID: r.ID})
}

func TestPrivateAddressesAreRefusedByNumberAndByName(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, func(c *server.Config) { c.CallbackBackoff = time.Microsecond })
	s.Agent("hook")
	far := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a private address was reached") }))
	defer far.Close()
	for _, url := range []string{far.URL, "file:///hook", "https://", "not a url"} {
		require.Equal(t, "url", servertest.Refused(t, api.CodeInvalid, s.Owner, api.CallbackCreate, api.CallbackCreateInput{Member: "hook", URL: url}).Field)
	}
	servertest.Do(t, s.Owner, api.CallbackCreate, api.CallbackCreateInput{Member: "hook", URL: strings.Replace(far.URL, "127.0.0.1", "localhost", 1)})
	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "hello"})
	require.Contains(t, s.WaitEvent(func(e api.Event) bool { return e.Data.Code == "callback_failed" }).Data.Text, "not a public address")
}

func TestRetriesBackOffByTheBoardsClock(t *testing.T) {
	t.Parallel()
	var clock testclock.Clock
	s := servertest.New(t, onLoopback, clock.Use, func(c *server.Config) { c.CallbackBackoff = time.Hour })
	r := listen(t, s, "owner", func(api.Event) int { return http.StatusBadGateway }, api.EventMessage)
	for failures, wait := range []time.Duration{time.Hour, 2 * time.Hour, 4 * time.Hour} {
		// Any event makes the server look for what is due.
		servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: strconv.Itoa(failures)})
		require.Equal(t, "0", r.next(api.EventMessage).Data.Text)
		var state api.Callback
		require.Eventually(t, func() bool {
			state = servertest.Do(t, s.Owner, api.CallbackList, api.CallbackListInput{}).Items[0]
			return state.Failures > failures
		}, servertest.Patience, 10*time.Millisecond)
		require.Equal(t, failures+1, state.Failures)
		require.WithinDuration(t, clock.Now().Add(wait), *state.NextAttemptAt, 10*time.Minute)
		clock.Advance(wait)
	}
}

func TestOnlyOwnersLearnOfCallbacksAndNeverTheirSecrets(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, onLoopback)
	manager := s.Member("manager", api.KindHuman, api.MemberFields{Level: api.LevelManager})
	owners, managers := listen(t, s, "owner", accept), listen(t, s, "manager", accept, api.EventCallbackDeleted, api.EventMessage)
	doomed := listen(t, s, "manager", accept)
	servertest.Do(t, s.Owner, api.CallbackDelete, api.CallbackInput{ID: doomed.ID})
	last := servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "the end"})

	deleted := owners.next(api.EventCallbackDeleted)
	require.Equal(t, []string{"owner", doomed.ID, "manager"}, []string{deleted.Actor, deleted.Data.Callback.ID, deleted.Data.Callback.Member})
	logged := s.Events(api.EventCallbackCreated, api.EventCallbackDeleted)
	require.Len(t, logged, 4)
	text, err := json.Marshal(logged)
	require.NoError(t, err)
	require.NotRegexp(t, "whsec_|secret-path", string(text))

	for got := range managers.posts {
		if require.Nil(t, got.Data.Callback); got.Seq == last.Seq {
			break
		}
	}
	for _, event := range servertest.Do(t, manager, api.EventList, api.EventListInput{}).Items {
		require.Nil(t, event.Data.Callback)
	}
	servertest.Refused(t, api.CodeNotFound, manager, api.ChatSend, api.ChatSendInput{ReplyTo: deleted.Seq, Text: "what is this?"})
	socket, err := manager.Dial(t.Context(), client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	events, err := socket.Subscribe(t.Context(), api.EventSubscribeInput{After: new(int64), Types: []api.EventType{api.EventCallbackCreated, api.EventMessage}})
	require.NoError(t, err)
	first, err := events.Next(t.Context())
	require.NoError(t, err)
	require.Equal(t, last.Seq, first.Seq)
}

func TestACallbackThatLagsPostsAMessagesCurrentText(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, onLoopback)
	edited := make(chan struct{})
	far := listen(t, s, "owner", func(api.Event) int {
		select {
		case <-edited:
		case <-t.Context().Done():
		}
		return http.StatusNoContent
	}, api.EventMessage, api.EventMessageEdited)
	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "This one holds the others up."})
	said := servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "drop PROD"})
	for _, text := range []string{"drop TEST", "drop STAGING"} {
		servertest.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: text})
	}
	close(edited)
	far.next(api.EventMessage)
	for _, kind := range []api.EventType{api.EventMessage, api.EventMessageEdited, api.EventMessageEdited} {
		require.Equal(t, "drop STAGING", far.next(kind).Data.Text)
	}
}

func TestWorkForAnAgentWhoseCallbackFailedIsInTheOwnersInbox(t *testing.T) {
	s := servertest.New(t, onLoopback)
	s.Project("WEB", api.ProjectFields{})
	s.Agent("coder")
	listen(t, s, "coder", func(api.Event) int { return http.StatusGone }, api.EventTaskCreated)
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	s.WaitEvent(func(e api.Event) bool { return e.Data.Code == "callback_failed" })
	items := servertest.Do(t, s.Owner, api.InboxList, api.InboxListInput{}).Items
	require.Len(t, items, 1)
	require.Equal(t, []any{key, api.WaitCallback, "coder"}, []any{items[0].Task.Key, items[0].Wait.Code, items[0].Wait.Subject})
	id := servertest.Do(t, s.Owner, api.CallbackList, api.CallbackListInput{}).Items[0].ID
	servertest.Do(t, s.Owner, api.CallbackDelete, api.CallbackInput{ID: id})
	require.Empty(t, servertest.Do(t, s.Owner, api.InboxList, api.InboxListInput{}).Items)
}

func TestOwnersHearWhenACallbackFailsAndWhenItWorksAgain(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, onLoopback)
	var posts atomic.Int64
	r := listen(t, s, "owner", func(e api.Event) int {
		assert.NotEqual(t, api.EventCallbackUpdated, e.Type)
		if e.Type == api.EventMessage && posts.Add(1) <= 3 {
			return http.StatusBadGateway
		}
		return http.StatusNoContent
	})
	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "Hello"})
	s.WaitEvent(func(e api.Event) bool {
		return e.Type == api.EventCallbackUpdated && e.Data.Callback.State == api.CallbackActive
	})
	s.Project("WEB", api.ProjectFields{})
	r.next(api.EventProjectUpdated)

	var states []string
	for _, e := range s.Events(api.EventCallbackUpdated) {
		states = append(states, e.Data.Callback.State)
	}
	require.Equal(t, []string{api.CallbackRetrying, api.CallbackActive}, states)
}

func TestAReceiverThatMissedCompactedEventsIsToldToResync(t *testing.T) {
	t.Parallel()
	var clock testclock.Clock
	s := servertest.New(t, onLoopback, clock.Use)
	s.Project("WEB", api.ProjectFields{})
	var back atomic.Bool
	answer := func(e api.Event) int {
		if back.Load() {
			return accept(e)
		}
		return http.StatusGone
	}
	all, chat := listen(t, s, "owner", answer), listen(t, s, "owner", answer, api.EventMessage)
	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "Old"})
	db := testboard.Observe(t, s.Config.DatabaseURL)
	db.Until("bool_and(given_up) from callbacks")
	s.Take(s.Agent("coder"), s.Todo("WEB", "T", api.TaskFields{}).Key)
	clock.Advance(8 * 24 * time.Hour)
	young := servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "Young"})
	db.Until("seq >= $1 from search_position", young.Seq)
	servertest.Do(t, s.Owner, api.RetentionUpdate, api.RetentionUpdateInput{Days: 7})
	db.Until("removed > 0 from compaction")

	back.Store(true)
	for _, r := range []receiver{all, chat} {
		servertest.Do(t, s.Owner, api.CallbackResume, api.CallbackInput{ID: r.ID})
	}
	require.Equal(t, servertest.Do(t, s.Owner, api.RetentionGet, api.Empty{}).OldestCursor, all.next(api.CallbackResync).Seq)
	require.Equal(t, "Young", all.next(api.EventMessage).Data.Text)
	require.Equal(t, []string{"Old", "Old", "Young"}, []string{
		chat.next(api.EventMessage).Data.Text, chat.next(api.EventMessage).Data.Text, chat.next(api.EventMessage).Data.Text}, "messages are never compacted")
}
