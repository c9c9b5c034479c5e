package telegram_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

// reportingWorld has a bridge that is set up to post only its report, half a day from now, and is not running.
func reportingWorld(t *testing.T, language string) (w *world, days *atomic.Int64) {
	days = new(atomic.Int64)
	w = newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup}, func(c *server.Config) {
		c.Clock = func() time.Time { return time.Now().Add(time.Duration(days.Load()) * 24 * time.Hour) }
	})
	stop := w.start(group)
	w.bridge(func(b api.Bridge) bool { return b.Room != nil })
	stop()
	servertest.Do(t, w.Owner, api.BridgeUpdate, api.BridgeUpdateInput{Member: "telegram", Language: language,
		Types:  api.Set([]api.EventType{api.EventMessage}),
		Report: api.Set(api.ReportTime{At: time.Now().UTC().Add(12 * time.Hour).Format("15:04"), Timezone: "UTC"})})
	return w, days
}

// flush waits for a message that the bridge posts only when it owes no report.
func (w *world) flush(word string) {
	w.say(api.ChatSendInput{Text: word})
	w.tg.Await(word)
}

func TestTheReportIsPostedOnceADay(t *testing.T) {
	w, days := reportingWorld(t, api.LangRussian)
	submit := func(title string) string {
		return w.Submit(w.coder, w.Take(w.coder, w.Todo("WEB", title, api.TaskFields{}).Key)).Key
	}
	w.Judge(submit("Вход"), api.Approve)
	submit("Выход")
	stop := w.start(group)
	w.flush("evening")
	require.NotContains(t, w.posted(), "отчёт")

	days.Add(1)
	servertest.Do(t, w.Owner, api.BridgeUpdate, api.BridgeUpdateInput{Member: "telegram", Quiet: api.Set(api.QuietHours{From: "00:00", To: "00:00"})})
	post := w.tg.Await("Ежедневный отчёт")
	require.Contains(t, post.Text, "Вас ждёт 1 дело:\n- WEB-2 ревью «Выход»")
	require.Contains(t, fmt.Sprint(post.Entities), "/tasks/WEB-2")
	w.Judge("WEB-2", api.Approve)
	stop()
	w.Restart()
	stops := []func(){w.start(group), w.start(group)}
	w.flush("noon")
	require.Equal(t, 1, strings.Count(w.posted(), "Ежедневный отчёт"))

	for _, stop := range stops {
		stop()
	}
	days.Add(3)
	w.start(group)
	w.start(group)
	w.flush("later")
	require.Equal(t, 2, strings.Count(w.posted(), "Ежедневный отчёт"), "missed days make one report")
	w.tg.Await("Завершена 1 задача, не требующая слияния:\n- WEB-2 Выход")
}

func TestALongReportGoesOnWhereItStopped(t *testing.T) {
	w, days := reportingWorld(t, api.LangEnglish)
	days.Add(1)
	for i := range 10 {
		key := w.Todo("WEB", strings.Repeat("long ", 30), api.TaskFields{}).Key
		servertest.Do(t, w.coder, api.RunEnd, api.RunEndInput{RunWrite: w.take(key), EndReason: api.EndFailed, Reason: strings.Repeat(fmt.Sprint(i), 200)})
		w.take(key)
	}
	var sends atomic.Int64
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.Method == "sendMessage" && sends.Add(1) > 1 {
			return &telegramtest.Failure{Code: 502}
		}
		return nil
	})
	stop := w.start(group)
	w.tg.Await("Daily report")
	stop()
	require.NotContains(t, w.posted(), "WEB-10 “"+strings.Repeat("long ", 23)+"long…”, with coder")

	w.tg.Fail(nil)
	want := servertest.Do(t, w.Owner, api.BoardReport, api.BoardReportInput{}).Text
	w.Todo("WEB", "Added meanwhile", api.TaskFields{})
	w.start(group)
	w.flush("after")
	require.Equal(t, strings.Fields("☀️ Daily report "+want+" coder after"), strings.Fields(w.posted()))
}

func TestReportAnswersItsAuthor(t *testing.T) {
	w, _ := linkedWorld(t, false)
	w.Todo("WEB", "Login", api.TaskFields{})
	w.write(owner, "/report web")
	w.tg.Await("1 task is stuck:\n- WEB-1 “Login” — coder is offline")
}
