package telegram_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	second = 5 * time.Millisecond
	group  = int64(-100)
)

var (
	owner = models.User{ID: 1, FirstName: "Владелец", Username: "boss_tg"}
	guest = models.User{ID: 2, FirstName: "Гость"}
)

// world is a real tracker with the project WEB and the agent coder, and a Telegram double.
type world struct {
	*servertest.Server
	t     *testing.T
	tg    *telegramtest.Server
	coder servertest.Member
	token string
	log   logBuffer
}

func newWorld(t *testing.T, chat models.Chat, options ...func(*server.Config)) *world {
	t.Parallel()
	w := &world{Server: servertest.New(t, options...), t: t, tg: telegramtest.New(t, second)}
	w.tg.AddChat(chat)
	w.Project("WEB", api.ProjectFields{})
	w.coder = w.Agent("coder")
	var err error
	w.token, err = w.BridgeToken(t.Context(), "telegram")
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.Empty(t, w.tg.Breaches())
		assert.NotContains(t, w.log.String(), "double-secret-token")
	})
	return w
}

// linkedWorld has a running bridge in a group, where the owner is linked.
func linkedWorld(t *testing.T, forum bool) (w *world, stop func()) {
	w = newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup, Title: "Команда", IsForum: forum})
	servertest.Do(t, w.Owner, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "telegram:1"})
	stop = w.start(group)
	w.bridge(func(b api.Bridge) bool { return b.Room != nil && b.Account != "" })
	return w, stop
}

func (w *world) config(chat int64) telegram.Config {
	return telegram.Faster(telegram.Config{URL: w.URL(), Token: w.token, BotToken: telegramtest.Token, BotURL: w.tg.URL, Chat: chat,
		Logger: slog.New(slog.NewTextHandler(io.MultiWriter(&w.log, w.t.Output()), nil))}, second)
}

func (w *world) start(chat int64) (stop func()) { return w.run(w.config(chat)) }

func (w *world) run(config telegram.Config) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- telegram.Run(ctx, config) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(w.t, <-done)
	})
	w.t.Cleanup(stop)
	return stop
}

// bridge waits until the board shows a bridge that match accepts.
func (w *world) bridge(match func(api.Bridge) bool) (found api.Bridge) {
	w.t.Helper()
	w.WaitEvent(func(e api.Event) bool {
		if e.Type != api.EventBridgeUpdated {
			return false
		}
		found = servertest.Do(w.t, w.Owner, api.BridgeList, api.BridgeListInput{}).Items[0]
		return match(found)
	})
	return found
}

// configure changes the settings and restarts the bridge, so that they are certainly in force.
func (w *world) configure(stop func(), in api.BridgeUpdateInput) {
	stop()
	in.Member = "telegram"
	servertest.Do(w.t, w.Owner, api.BridgeUpdate, in)
	w.start(group)
}

func (w *world) write(from models.User, text string) models.Message {
	return w.tg.Write(group, from, models.Message{Text: text})
}

func (w *world) reply(from models.User, to telegramtest.Post, text string) models.Message {
	return w.tg.Write(group, from, models.Message{Text: text, ReplyToMessage: &to.Message, MessageThreadID: to.MessageThreadID})
}

func (w *world) say(in api.ChatSendInput) api.Event {
	w.t.Helper()
	return servertest.Do(w.t, w.coder, api.ChatSend, in)
}

// heard waits for a chat message with this text in the tracker.
func (w *world) heard(text string) api.Event {
	w.t.Helper()
	return w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventMessage && e.Data.Text == text })
}

func (w *world) take(task string) api.RunWrite {
	w.t.Helper()
	return api.RunWrite{Run: servertest.Do(w.t, w.coder, api.TaskTake, api.TaskTakeInput{Task: task}).Run.ID}
}

// posted returns the text of every post.
func (w *world) posted() string {
	var all strings.Builder
	for _, post := range w.tg.Posts() {
		all.WriteString(post.Text + "\n")
	}
	return all.String()
}

type logBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.String()
}
