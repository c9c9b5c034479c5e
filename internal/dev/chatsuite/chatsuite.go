// Package chatsuite is what every chat bridge must do. Each bridge's tests run it, with a real tracker and the service's double.
package chatsuite

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/speech"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

// Who is one of the two people in the room.
type Who int

// The owner links an account, and the guest does not.
const (
	Owner Who = iota
	Guest
)

// Fault is something that a service fails to do.
type Fault int

// Muted keeps the bot from posting in the room, but not in a private chat.
const (
	Sound Fault = iota
	NoDownloads
	Muted
)

// Chat is a service with one room, as people use it. P is a post of the bot.
type Chat[P any] interface {
	// Run runs the bridge until ctx ends.
	Run(ctx context.Context, trackerURL, token string) error
	// Command writes a command as it is typed there. The one that takes the set-up code is "connect".
	Command(name string) string
	Write(who Who, text string)
	// Whisper writes in the person's private chat with the bot.
	Whisper(who Who, text string)
	Reply(who Who, to P, text string)
	// Send has the owner post a file, as a reply unless to is nil. One whose name ends in .ogg is a voice note.
	// It returns how to edit the text.
	Send(to *P, text, name string, content []byte) (edit func(text string))
	// WriteElsewhere writes in another group that the bot is in.
	WriteElsewhere(who Who, text string)
	// Break gives the service a fault, in place of any other.
	Break(fault Fault)
	// Cut gives no answer to the first post that holds the word, whether or not that arrives, nor to any call that posts after it.
	// It lasts until the next Break, and calls cut under the service's lock.
	Cut(word string, arrives bool, cut func())
	// Choose picks the choice of a post that has this label, and returns once the bridge has acted on it.
	Choose(who Who, on P, label string)
	// Await waits for a post that holds all the words.
	Await(words ...string) P
	// Posted is the text of all posts.
	Posted() string
	// Throttle makes the service refuse some calls as too many, and returns how to count those.
	Throttle() (refused func() int)
}

// Run runs the suite against the bridge of a service.
func Run[P any](t *testing.T, service string, open func(*testing.T) Chat[P]) {
	t.Parallel()
	for name, test := range map[string]func(*world[P]){
		"an owner runs the night, and a guest cannot":       night[P],
		"restarts and rate limits lose and double nothing":  rough[P],
		"a post that is cut off shows once":                 cutOff[P],
		"a reply answers a question however it comes":       answers[P],
		"a reply that decides nothing is told so once":      undecided[P],
		"a quotation wakes nobody":                          quotation[P],
		"stop does what is meant, or says why not":          stopping[P],
		"a link code that others have seen is cancelled":    seenCode[P],
		"a command in another group is told where to go":    elsewhere[P],
		"a voice note with the task command makes a task":   dictation[P],
		"a note from elsewhere says why it has no words":    wordless[P],
		"a failing download holds up and loses nothing":     lateFile[P],
		"an edit reaches a message that waits for its file": lateEdit[P],
		"an edit made during a restart is read first":       editWhileDown[P],
		"a late answer that was taken back wakes nobody":    lateAnswer[P],
		"a guest's task is kept as talk":                    guestsTask[P],
		"a room in which the bot is muted holds up nothing": muted[P],
		"answers that wait outlast a restart":               owedAnswers[P],
		"answers wait only so long, and only so many":       boundedAnswers[P],
		"an answer that waits shows nothing erased":         erasedAnswer[P],
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t, service, open(t)))
		})
	}
}

// world has the project WEB, the agent coder, and a running bridge whose room is connected and whose owner is linked.
type world[P any] struct {
	*servertest.Server
	Chat[P]
	t              *testing.T
	service, token string
	coder          servertest.Member
	speech         *speech.Server
	days           atomic.Int64
	stop           func()
}

func newWorld[P any](t *testing.T, service string, chat Chat[P]) *world[P] {
	w := &world[P]{Chat: chat, t: t, service: service, speech: speech.New(t, speech.Options{})}
	w.Server = servertest.New(t, func(c *server.Config) {
		c.Speech.URL = w.speech.URL
		c.Clock = func() time.Time { return time.Now().Add(time.Duration(w.days.Load()) * 24 * time.Hour) }
	})
	w.Project("WEB", api.ProjectFields{})
	w.coder = w.Agent("coder")
	var err error
	w.token, err = w.BridgeToken(t.Context(), service)
	require.NoError(t, err)
	w.start()
	w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventBridgeUpdated })
	w.Write(Owner, w.Command("connect")+" "+servertest.Do(t, w.Owner, api.BridgeList, api.BridgeListInput{}).Items[0].SetupCode)
	w.Await("now connected", w.Command("link")+" CODE")
	w.Whisper(Owner, w.Command("link")+" "+servertest.Do(t, w.Owner, api.MemberLinkCode, api.LinkCodeInput{}).Code)
	w.Await("now linked to owner")
	return w
}

func (w *world[P]) start() {
	ctx, cancel := context.WithCancel(context.Background())
	done, url := make(chan error, 1), w.URL()
	go func() { done <- w.Run(ctx, url, w.token) }()
	w.stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(w.t, <-done)
	})
	w.t.Cleanup(w.stop)
}

func (w *world[P]) heard(text string) api.Event {
	w.t.Helper()
	return w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventMessage && e.Data.Text == text })
}

// flush returns once the bridge has acted on all that the owner has sent, but for what it has put aside.
func (w *world[P]) flush() {
	w.t.Helper()
	// A bridge that reads its chats one by one may come upon the first before it hears of an earlier post in another.
	for range 2 {
		name := "FLUSH" + rand.Text()[:6]
		w.Whisper(Owner, w.Command("status")+" "+name)
		w.Await(name)
	}
}

// work has coder take a new task.
func (w *world[P]) work() api.Run {
	return w.Take(w.coder, w.Todo("WEB", "Work", api.TaskFields{}).Key)
}

// respond makes coder the agent that hears what addresses nobody.
func (w *world[P]) respond() {
	servertest.Do(w.t, w.Owner, api.BoardUpdate, api.BoardUpdateInput{Responder: api.Set("coder")})
}
