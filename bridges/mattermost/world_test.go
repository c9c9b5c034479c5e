package mattermost_test

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/mattermost"
	double "uix.su/teamboard/internal/double/mattermost"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const second = 5 * time.Millisecond

// team is a Mattermost double with a channel and two people, each of whom has a direct channel with the bot.
type team struct {
	t            *testing.T
	mm           *double.Server
	channel      string
	owner, guest double.User
	direct       map[string]string
}

func newTeam(t *testing.T) *team {
	mm := double.New(t)
	tm := &team{t: t, mm: mm, channel: mm.AddChannel(double.Private, "Night shift"),
		owner: mm.AddUser(double.User{Username: "the.boss", FirstName: "Владелец"}), guest: mm.AddUser(double.User{Username: "visitor"})}
	tm.direct = map[string]string{tm.owner.ID: mm.AddChannel(double.Direct, ""), tm.guest.ID: mm.AddChannel(double.Direct, "")}
	t.Cleanup(func() { assert.Empty(t, mm.Breaches()) })
	return tm
}

func (tm *team) config(url, token string) mattermost.Config {
	return mattermost.Faster(mattermost.Config{URL: url, Token: token, ServerURL: tm.mm.URL, BotToken: double.Token,
		Logger: slog.New(slog.NewTextHandler(noSecrets{tm.t}, &slog.HandlerOptions{Level: slog.LevelDebug}))}, second)
}

func (tm *team) Run(ctx context.Context, url, token string) error {
	return mattermost.Run(ctx, tm.config(url, token))
}

func (tm *team) write(from double.User, text string) double.Post {
	return tm.mm.Write(double.Post{UserID: from.ID, ChannelID: tm.channel, Message: text})
}

func (tm *team) whisper(from double.User, text string) double.Post {
	return tm.mm.Write(double.Post{UserID: from.ID, ChannelID: tm.direct[from.ID], Message: text})
}

func (tm *team) reply(from double.User, to double.Post, text string) double.Post {
	return tm.mm.Write(double.Post{UserID: from.ID, ChannelID: to.ChannelID, RootID: cmp.Or(to.RootID, to.ID), Message: text})
}

func (tm *team) posted() string {
	var all strings.Builder
	for _, post := range tm.mm.Posts() {
		all.WriteString(post.Text() + "\n")
	}
	return all.String()
}

// noSecrets is the bridge's log.
type noSecrets struct{ t *testing.T }

func (l noSecrets) Write(line []byte) (int, error) {
	assert.NotContains(l.t, string(line), double.Token)
	return l.t.Output().Write(line)
}

// world adds a real tracker with the project WEB and the agent coder, and a running bridge in the channel, where the owner is linked.
type world struct {
	*team
	*st.Server
	t     *testing.T
	coder st.Member
	token string
	stop  func()
}

func newWorld(t *testing.T, options ...func(*server.Config)) *world {
	w := stoppedWorld(t, options...)
	w.start()
	w.connect()
	return w
}

func stoppedWorld(t *testing.T, options ...func(*server.Config)) *world {
	t.Parallel()
	w := &world{team: newTeam(t), Server: st.New(t, options...), t: t}
	w.Project("WEB", api.ProjectFields{})
	w.coder = w.Agent("coder")
	st.Do(t, w.Owner, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "mattermost:" + w.owner.ID})
	var err error
	w.token, err = w.BridgeToken(t.Context(), "mattermost")
	require.NoError(t, err)
	return w
}

func (w *world) connect() {
	w.write(w.owner, "!connect "+w.bridge(func(api.Bridge) bool { return true }).SetupCode)
	w.mm.Await("now connected")
}

func (w *world) start() {
	url := w.URL()
	w.stop = background(w.t, func(ctx context.Context) error { return w.Run(ctx, url, w.token) })
}

func background(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-done)
	})
	t.Cleanup(stop)
	return stop
}

// bridge waits until the board shows the bridge as match accepts it.
func (w *world) bridge(match func(api.Bridge) bool) (found api.Bridge) {
	w.t.Helper()
	w.WaitEvent(func(e api.Event) bool {
		if e.Type != api.EventBridgeUpdated {
			return false
		}
		found = st.Do(w.t, w.Owner, api.BridgeList, api.BridgeListInput{}).Items[0]
		return match(found)
	})
	return found
}

func (w *world) say(in api.ChatSendInput) api.Event {
	w.t.Helper()
	return st.Do(w.t, w.coder, api.ChatSend, in)
}

// heard waits for a message on the board that holds this text.
func (w *world) heard(text string) api.Event {
	w.t.Helper()
	return w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventMessage && strings.Contains(e.Data.Text, text) })
}

// stored returns the board's messages as they are now.
func (w *world) stored() (texts []string) {
	for _, event := range w.Events(api.EventMessage) {
		texts = append(texts, event.Data.Text)
	}
	return texts
}

func (w *world) ask(in api.AskCreateInput) api.Ask {
	return w.askIn(w.Take(w.coder, w.Todo("WEB", "Export", api.TaskFields{}).Key).ID, in)
}

func (w *world) askIn(run string, in api.AskCreateInput) api.Ask {
	in.Run = run
	return st.Do(w.t, w.coder, api.AskCreate, in)
}

func (w *world) answerTo(ask api.Ask) string {
	return st.Do(w.t, w.Owner, api.AskGet, api.AskInput{Ask: ask.ID}).Answer
}
