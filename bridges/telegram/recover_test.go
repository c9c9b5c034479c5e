package telegram_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server/servertest"
)

const supergroup = int64(-1001234567890)

// loseOnce gives no answer to the first call of a method, and returns how many probes the bridge has tried since.
func (w *world) loseOnce(method string, arrives bool) (lost <-chan struct{}, probes *atomic.Int64) {
	done, probes := make(chan struct{}), new(atomic.Int64)
	var once sync.Once
	w.tg.Fail(func(r telegramtest.Request) (failure *telegramtest.Failure) {
		if r.FormValue("text") == "…" {
			probes.Add(1)
		} else if r.Method == method {
			once.Do(func() {
				failure = &telegramtest.Failure{Code: http.StatusGatewayTimeout, Description: "Gateway Timeout", Late: arrives}
				close(done)
			})
		}
		return failure
	})
	return done, probes
}

// shown counts the posts that hold a word, once all that was said before is posted. No probe may be left by then.
func (w *world) shown(word string) (count int) {
	w.t.Helper()
	w.tg.Await(w.say(api.ChatSendInput{Project: "WEB", Text: fmt.Sprint("flush", len(w.tg.Posts()), "x")}).Data.Text)
	for _, post := range w.tg.Posts() {
		require.NotEqual(w.t, "…", post.Text)
		count += strings.Count(post.Text+post.FileName, word)
	}
	return count
}

func TestAPostWhoseAnswerIsLostShowsOnce(t *testing.T) {
	for name, chat := range map[string]models.Chat{
		"a group":      {ID: group, Type: models.ChatTypeGroup},
		"a supergroup": {ID: supergroup, Type: models.ChatTypeSupergroup},
		"a forum":      {ID: supergroup, Type: models.ChatTypeSupergroup, IsForum: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, chat)
			stop := w.start(chat.ID)
			w.bridge(func(b api.Bridge) bool { return b.Room != nil && b.Account != "" })
			w.shown("nothing")

			// The same words again are another post, whether or not it arrived.
			for i, arrives := range []bool{true, false, true} {
				lost, _ := w.loseOnce("sendMessage", arrives)
				w.say(api.ChatSendInput{Project: "WEB", Text: "Готово  👍\n"})
				<-lost
				require.Equal(t, i+1, w.shown("Готово"))
			}
			for i, arrives := range []bool{true, false} {
				file, err := w.Owner.Upload(t.Context(), "WEB", "plan.txt", strings.NewReader("plan"), client.UploadOptions{Attachment: true})
				require.NoError(t, err)
				lost, _ := w.loseOnce("sendDocument", arrives)
				servertest.Do(t, w.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "Here", Attachments: []string{file.ID}})
				<-lost
				require.Equal(t, i+1, w.shown("plan.txt"))
			}

			// A successor starts from where the talk had come to, and not from the bot's last post.
			for range 30 {
				w.tg.Write(chat.ID, guest, models.Message{Text: "talk"})
			}
			w.tg.AwaitConfirmed()
			stop()
			_, probes := w.loseOnce("sendMessage", true)
			w.say(api.ChatSendInput{Project: "WEB", Text: "After the restart"})
			w.start(chat.ID)
			w.tg.Await("After the restart")
			require.Equal(t, 1, w.shown("After the restart"))
			require.EqualValues(t, 1, probes.Load())
		})
	}
}

func TestAProbeIsDeletedThoughThatFailsAtFirst(t *testing.T) {
	w, _ := linkedWorld(t, false)
	w.shown("nothing")
	calls := map[string]int{}
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if calls[r.Method]++; calls[r.Method] > 1 || r.Method == "getUpdates" {
			return nil
		}
		return &telegramtest.Failure{Code: http.StatusBadGateway, Description: "Bad Gateway", Late: r.Method == "sendMessage"}
	})
	w.say(api.ChatSendInput{Text: "Once"})
	w.tg.Await("Once")
	require.Equal(t, 1, w.shown("Once"))
}

func TestARefusedPostIsNotSought(t *testing.T) {
	w, _ := linkedWorld(t, false)
	w.shown("nothing")
	refusals := []telegramtest.Failure{
		{Code: http.StatusTooManyRequests, Description: "Too Many Requests: retry after 1", RetryAfter: 1},
		{Code: http.StatusForbidden, Description: "Forbidden: bot was kicked from the group chat"},
	}
	var calls atomic.Int64
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.Method != "sendMessage" {
			return nil
		}
		if n := int(calls.Add(1)); n <= len(refusals) {
			return &refusals[n-1]
		}
		return nil
	})
	w.say(api.ChatSendInput{Text: "At last"})
	w.tg.Await("At last")
	require.EqualValues(t, len(refusals)+1, calls.Load())
}

func TestADoubtInAGroupThatTheBotHasLeftHoldsUpNothing(t *testing.T) {
	w, stop := linkedWorld(t, false)
	w.shown("nothing")
	failing := func(failure telegramtest.Failure, tried func()) {
		w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
			if r.Method != "sendMessage" || r.FormValue("chat_id") != fmt.Sprint(group) {
				return nil
			}
			tried()
			return &failure
		})
	}
	tried := make(chan struct{})
	failing(telegramtest.Failure{Code: http.StatusBadGateway, Description: "Bad Gateway"}, sync.OnceFunc(func() { close(tried) }))
	w.say(api.ChatSendInput{Text: "In doubt"})
	<-tried
	stop()
	failing(telegramtest.Failure{Code: http.StatusForbidden, Description: "Forbidden: bot was kicked from the group chat"}, func() {})
	w.tg.AddChat(models.Chat{ID: supergroup, Type: models.ChatTypeSupergroup})
	w.start(supergroup)
	require.Equal(t, supergroup, w.tg.Await("In doubt").Chat.ID)
}
