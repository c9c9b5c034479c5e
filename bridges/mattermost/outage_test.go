package mattermost_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/mattermost"
	double "uix.su/teamboard/internal/double/mattermost"
	st "uix.su/teamboard/server/servertest"
)

func (w *world) warns(code string) (found api.BridgeWarning) {
	w.t.Helper()
	w.bridge(func(b api.Bridge) bool {
		i := slices.IndexFunc(b.Warnings, func(warning api.BridgeWarning) bool { return warning.Code == code })
		if i >= 0 {
			found = b.Warnings[i]
		}
		return i >= 0
	})
	return found
}

func TestWhatWasMissedIsRead(t *testing.T) {
	w := newWorld(t)
	typo, mistake := w.write(w.owner, "tpyo"), w.write(w.owner, "mistake")
	ask := w.ask(api.AskCreateInput{Text: "Colour?", Options: []string{"Blue", "Red"}})
	question := w.mm.Await("Colour?")
	w.mm.Skip(time.Hour)
	w.flush()

	w.mm.Fail(func(*http.Request) *double.Failure { return &double.Failure{Status: http.StatusBadGateway} })
	w.mm.DropSockets()
	require.Contains(t, w.warns(api.BridgeUnreachable).Detail, "502")
	w.mm.Edit(typo, "typo")
	w.mm.Delete(mistake, w.owner)
	w.mm.React(w.owner, question, "two")
	w.mm.Delete(w.write(w.owner, "never mind"), w.owner)
	w.mm.Edit(w.write(w.owner, "nwe"), "new")
	w.mm.Skip(time.Hour)
	w.write(w.owner, "later")
	w.mm.Fail(nil)

	w.heard("later")
	require.Equal(t, []string{"typo", "mistake", "new", "later"}, w.stored())
	require.Equal(t, 1, strings.Count(w.posted(), "is still on the board"))
	require.Equal(t, "Red", w.answerTo(ask))
	w.bridge(func(b api.Bridge) bool { return len(b.Warnings) == 0 })
}

func TestTheChannelsPastStaysThere(t *testing.T) {
	w := stoppedWorld(t)
	w.write(w.owner, "!task From last week")
	w.mm.Skip(time.Hour)
	for _, channel := range []string{w.channel, w.direct[w.owner.ID], w.direct[w.guest.ID]} {
		w.mm.SetMember(channel, false)
	}
	w.start()
	w.mm.AwaitSocket()
	w.mm.SetMember(w.channel, true)
	w.write(w.owner, "before the set-up")
	w.connect()
	w.stop()
	w.start()
	w.write(w.owner, "after it")
	w.heard("after it")
	require.Equal(t, []string{"after it"}, w.stored())
	require.Len(t, w.mm.Posts(), 1)
}

func TestAPostOutlastsALostAnswerALimitAndARemoval(t *testing.T) {
	w := newWorld(t)
	var lost atomic.Bool
	w.mm.Fail(func(r *http.Request) *double.Failure {
		if r.URL.Path == "/api/v4/posts" && !lost.Swap(true) {
			return &double.Failure{Status: http.StatusGatewayTimeout, Late: true}
		}
		return nil
	})
	w.say(api.ChatSendInput{Text: "only once"})
	w.mm.Await("only once")

	w.mm.SetMember(w.channel, false)
	w.say(api.ChatSendInput{Text: "while away"})
	w.warns("cannot_post")
	w.mm.SetMember(w.channel, true)
	w.mm.Await("while away")
	require.Equal(t, 1, strings.Count(w.posted(), "only once"))

	w.mm.LimitRate(1, second)
	ask := w.ask(api.AskCreateInput{Text: "Which?", Options: strings.Fields("a b c d e f g h i j")})
	w.mm.React(w.owner, w.mm.Await("Which?"), "keycap_ten")
	w.mm.Await("Answered.")
	require.Equal(t, "j", w.answerTo(ask))
	require.Equal(t, 1, strings.Count(w.posted(), "Which?"))
}

func TestAWrongSettingIsNamed(t *testing.T) {
	w := stoppedWorld(t)
	config := w.config(w.URL(), w.token)
	config.BotToken = "wrong"
	require.ErrorContains(t, mattermost.Run(t.Context(), config), "does not know the bot's token")
	require.Contains(t, st.Do(t, w.Owner, api.BridgeList, api.BridgeListInput{}).Items[0].Warnings[0].Text, "TEAMBOARD_MATTERMOST_TOKEN")

	for _, config.ServerURL = range []string{"", "chat.example.com", "ftp://chat.example.com", "https://name:secret@chat.example.com"} {
		require.ErrorContains(t, mattermost.Run(t.Context(), config), "--mattermost-url")
	}
}
