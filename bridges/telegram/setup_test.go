package telegram_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server/servertest"
)

func TestSetUpAndLinkWithCodes(t *testing.T) {
	w := newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup, Title: "Команда"})
	const stranger = -200
	w.tg.AddChat(models.Chat{ID: stranger, Type: models.ChatTypeGroup})
	w.tg.AddChat(models.Chat{ID: owner.ID, Type: models.ChatTypePrivate})
	w.tg.SetPrivacy(true)
	w.say(api.ChatSendInput{Text: "before the set-up"})
	w.start(0)
	bridge := w.bridge(func(b api.Bridge) bool { return len(b.Warnings) > 0 })
	require.Equal(t, []string{"privacy_mode", telegramtest.BotName}, []string{bridge.Warnings[0].Code, bridge.Account})
	require.Empty(t, servertest.Do(t, w.coder, api.BridgeList, api.BridgeListInput{}).Items[0].SetupCode)

	w.tg.Write(stranger, guest, models.Message{Text: "/start WRONGCODE"})
	w.write(owner, "/start@board_bot "+bridge.SetupCode)
	w.tg.Await("now connected", "Privacy mode")
	w.tg.SetPrivacy(false)
	w.tg.Write(stranger, guest, models.Message{Text: "/start " + bridge.SetupCode})
	w.tg.Write(stranger, guest, models.Message{Text: "from another chat"})

	code := servertest.Do(t, w.Owner, api.MemberLinkCode, api.LinkCodeInput{}).Code
	w.tg.Write(owner.ID, owner, models.Message{Text: "/start " + code})
	require.Equal(t, owner.ID, w.tg.Await("linked to owner").Chat.ID)
	w.write(guest, "/link "+code)
	w.tg.Await("wrong, used or expired")
	require.Equal(t, []string{"telegram:1"}, servertest.Do(t, w.Owner, api.MemberMe, api.Empty{}).Identities)

	w.write(owner, "привет")
	require.Equal(t, "owner", w.heard("привет").Actor)
	w.say(api.ChatSendInput{Text: "after the set-up"})
	w.tg.Await("after the set-up")
	require.Len(t, w.Events(api.EventMessage), 3)
	require.NotContains(t, w.posted(), "before the set-up")

	again := servertest.Do(t, w.Owner, api.BridgeUpdate, api.BridgeUpdateInput{Member: "telegram", Disconnect: true})
	require.NotEqual(t, bridge.SetupCode, again.SetupCode)
	w.bridge(func(b api.Bridge) bool { return b.Online })
	w.tg.Write(stranger, owner, models.Message{Text: "/start " + again.SetupCode})
	w.bridge(func(b api.Bridge) bool { return b.Room != nil && b.Room.ID == "-200" })
}

func TestASecondInstanceStandsByAndTakesOver(t *testing.T) {
	w, stop := linkedWorld(t, false)
	// The second instance has a Telegram of its own, which shows whether it polls.
	first, standby := w.tg, telegramtest.New(t, second)
	standby.AddChat(models.Chat{ID: group, Type: models.ChatTypeGroup})
	var calls atomic.Int32
	standby.Fail(func(telegramtest.Request) *telegramtest.Failure {
		calls.Add(1)
		return nil
	})
	w.tg = standby
	w.start(group)
	require.Eventually(t, func() bool { return strings.Contains(w.log.String(), "standing by") }, servertest.Patience, second)
	w.say(api.ChatSendInput{Text: "one"})
	first.Await("one")
	require.Zero(t, calls.Load())

	stop()
	w.say(api.ChatSendInput{Text: "two"})
	standby.Await("two")
	require.Len(t, standby.Posts(), 1)
}

func TestWrongTokensEndTheBridgeAndAreNotShown(t *testing.T) {
	w := newWorld(t, models.Chat{ID: group})
	config := w.config(group)
	config.BotToken = "1:wrong-secret"
	err := telegram.Run(t.Context(), config)
	require.ErrorContains(t, err, "does not know the bot's token")
	require.NotContains(t, err.Error(), "wrong-secret")

	config = w.config(group)
	config.Token = servertest.OwnerToken
	require.ErrorContains(t, telegram.Run(t.Context(), config), "of kind bridge")
}

func TestAnOutageOrABanLosesNothing(t *testing.T) {
	w, _ := linkedWorld(t, false)
	var outages atomic.Int32
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		switch {
		case r.Method != "sendMessage":
			return nil
		case outages.Add(1) < 3:
			return &telegramtest.Failure{Code: http.StatusBadGateway, Description: "no upstream for " + r.URL.Path}
		}
		return &telegramtest.Failure{Code: http.StatusForbidden, Description: "Forbidden: bot was kicked"}
	})
	w.say(api.ChatSendInput{Text: "kept"})
	w.bridge(func(b api.Bridge) bool { return len(b.Warnings) == 1 && b.Warnings[0].Code == "cannot_post" })
	require.Contains(t, w.log.String(), "no upstream for /bot***/sendMessage")
	w.tg.Fail(nil)
	w.tg.Await("kept")
	w.bridge(func(b api.Bridge) bool { return len(b.Warnings) == 0 })
}
