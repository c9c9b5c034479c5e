package telegram_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	neturl "net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/telegram"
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

func TestAQuestionInDoubtCanBeAnsweredAndHoldsUpNoOtherReply(t *testing.T) {
	w, _ := linkedWorld(t, false)
	w.shown("nothing")
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		// The question arrives, and so does the reply that finds it, which cannot be deleted.
		if r.Method != "deleteMessage" && !strings.Contains(r.FormValue("text"), "Which port") {
			return nil
		}
		return &telegramtest.Failure{Code: http.StatusBadGateway, Description: "Bad Gateway", Late: r.Method == "sendMessage"}
	})
	run := w.take(w.Todo("WEB", "Work", api.TaskFields{}).Key)
	servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Kind: api.AskQuestion, Text: "Which port?"})
	question := w.tg.Await("Which port")
	w.tg.Await("…")
	w.reply(owner, telegramtest.Post{Message: models.Message{ID: 7, Date: 1, Chat: question.Chat, Text: "Long ago"}}, "about that")
	w.reply(owner, question, "8080")
	w.reply(owner, question, "or 8081")
	require.Equal(t, run.Run, w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAskAnswered && e.Data.Ask.Answer == "8080" }).Data.Ask.Run)
	require.Empty(t, w.heard("about that").Task)
	require.Equal(t, "WEB-1", w.heard("or 8081").Task)
}

func TestATopicWhoseAnswerIsLostIsOpenedOnce(t *testing.T) {
	w := newWorld(t, models.Chat{ID: supergroup, Type: models.ChatTypeSupergroup, IsForum: true})
	w.start(supergroup)
	w.bridge(func(b api.Bridge) bool { return b.Room != nil && b.Account != "" })
	w.shown("nothing")
	var opened atomic.Int64
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.Method != "createForumTopic" || opened.Add(1) > 1 {
			return nil
		}
		return &telegramtest.Failure{Code: http.StatusBadGateway, Description: "Bad Gateway", Late: true}
	})
	w.Project("API", api.ProjectFields{})
	w.say(api.ChatSendInput{Project: "API", Text: "In the new topic"})
	require.Contains(t, w.tg.Await("In the new topic").Topic, "API")
	require.EqualValues(t, 1, opened.Load())
}

// delay stands before the double. It holds back the first call whose body has a word, and refuse says what the bridge is told.
func (w *world) delay(word string, refuse func(http.ResponseWriter, *http.Request)) (url string, deliver func()) {
	target, err := neturl.Parse(w.tg.URL)
	require.NoError(w.t, err)
	proxy, held := httputil.NewSingleHostReverseProxy(target), make(chan *http.Request, 1)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	var taken atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); !bytes.Contains(body, []byte(word)) || taken.Swap(true) {
			proxy.ServeHTTP(out, r)
			return
		}
		held <- r.Clone(context.Background())
		refuse(out, r)
	}))
	w.t.Cleanup(front.Close)
	return front.URL, func() { proxy.ServeHTTP(httptest.NewRecorder(), <-held) }
}

func TestAPostThatHangsIsGivenUpAndShownOnTheBoard(t *testing.T) {
	w := newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup})
	config := telegram.Impatient(w.config(group), 3*time.Second)
	url, deliver := w.delay("It hangs", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	config.BotURL = url
	w.run(config)
	w.bridge(func(b api.Bridge) bool { return b.Room != nil && b.Account != "" })
	w.shown("nothing")
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.FormValue("text") == "…" {
			return &telegramtest.Failure{Code: http.StatusBadGateway, Description: "Bad Gateway"}
		}
		return nil
	})
	w.say(api.ChatSendInput{Text: "It hangs"})
	deliver()
	w.bridge(func(b api.Bridge) bool { return len(b.Warnings) > 0 })
	w.tg.Fail(nil)
	require.Equal(t, 1, w.shown("It hangs"))
}

func TestAFileThatArrivesLateIsNotTakenForAnother(t *testing.T) {
	for kind, method := range map[string]string{"txt": "sendDocument", "png": "sendPhoto"} {
		t.Run(kind, func(t *testing.T) { lateFile(t, "first."+kind, "other."+kind, method) })
	}
}

func lateFile(t *testing.T, first, other, method string) {
	w := newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup})
	config := w.config(group)
	url, deliver := w.delay(first, func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusBadGateway) })
	config.BotURL = url
	w.run(config)
	w.bridge(func(b api.Bridge) bool { return b.Room != nil && b.Account != "" })
	w.shown("nothing")
	start := map[string]string{"sendPhoto": "\x89PNG\r\n\x1a\n"}[method]
	post := func(name string) {
		file, err := w.Owner.Upload(t.Context(), "WEB", name, strings.NewReader(start+name), client.UploadOptions{Attachment: true})
		require.NoError(t, err)
		servertest.Do(t, w.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "Here", Attachments: []string{file.ID}})
	}
	post(first)
	w.tg.Await(first)
	time.Sleep(4 * second) // the double takes one post in a second
	deliver()
	time.Sleep(4 * second)
	lost, _ := w.loseOnce(method, false)
	post(other)
	<-lost
	w.tg.Await(other)
}
