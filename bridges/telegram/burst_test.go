package telegram_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server/servertest"
)

func TestABurstSurvivesRateLimitsRestartsAndAnUpgrade(t *testing.T) {
	w, stop := linkedWorld(t, false)
	var sends atomic.Int32
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.Method == "sendMessage" && sends.Add(1)%5 == 0 {
			return &telegramtest.Failure{Code: http.StatusTooManyRequests, Description: "Too Many Requests", RetryAfter: 7}
		}
		return nil
	})
	const supergroup = -1001234567890
	chat := group
	var messages, asks, incoming []string
	for i := range 400 {
		switch i {
		case 100:
			stop()
		case 150:
			stop = w.start(group)
		case 200:
			w.tg.Upgrade(group, supergroup)
			chat = supergroup
		case 250:
			w.tg.Await("msg-249;")
			stop()
			w.start(group)
		case 320:
			w.Restart()
		}
		messages = append(messages, fmt.Sprintf("msg-%d;", i))
		text := messages[i] + " сообщение"
		if i%97 == 0 {
			text = strings.Repeat("длинная строка 😀\n", 600) + text
		}
		w.say(api.ChatSendInput{Text: text})
		if i%16 == 0 {
			asks = append(asks, fmt.Sprintf("ask-%d;", i))
			run := w.take(w.Todo("WEB", "Задача", api.TaskFields{}).Key)
			servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Text: asks[len(asks)-1], Options: []string{"да"}})
		}
		if i%7 == 0 {
			incoming = append(incoming, fmt.Sprintf("in-%d;", i))
			w.tg.Write(chat, []models.User{owner, guest}[i%2], models.Message{Text: incoming[len(incoming)-1]})
		}
	}
	require.Equal(t, int64(supergroup), w.tg.Await(messages[len(messages)-1]).Chat.ID)
	w.tg.Await(asks[len(asks)-1])
	w.tg.AwaitConfirmed()

	require.Greater(t, len(w.Events()), 500)
	require.Greater(t, sends.Load(), int32(10), "some posts must have met a 429")
	posted := w.posted()
	require.Equal(t, messages, regexp.MustCompile(`msg-\d+;`).FindAllString(posted, -1))
	require.Equal(t, asks, regexp.MustCompile(`ask-\d+;`).FindAllString(posted, -1))
	require.Equal(t, 5*600, strings.Count(posted, "длинная строка 😀"))
	require.NotRegexp(t, `in-\d+;`, posted)
	var stored []string
	for _, event := range w.Events(api.EventMessage) {
		if event.Via == "telegram" {
			stored = append(stored, event.Data.Text)
		}
	}
	require.Equal(t, incoming, stored)
	require.Equal(t, "Answered.", w.tg.Press(owner, w.tg.Await("ask-0;"), "да"), "a button from before the upgrade")
}

func TestUpdatesThatWereStoredButNotConfirmedAreStoredOnce(t *testing.T) {
	w, stop := linkedWorld(t, false)
	stop()
	w.write(owner, "/task Одна")
	w.write(owner, "один раз")
	// The bridge stops between storing the updates and confirming them.
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.Method == "getUpdates" && r.FormValue("offset") != "0" {
			return &telegramtest.Failure{Code: http.StatusBadGateway}
		}
		return nil
	})
	stop = w.start(group)
	w.heard("один раз")
	stop()
	w.tg.Fail(nil)
	w.start(group)
	w.tg.AwaitConfirmed()
	require.Len(t, w.Events(api.EventMessage), 1)
	require.Len(t, w.Events(api.EventTaskCreated), 1)
}
