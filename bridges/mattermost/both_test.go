package mattermost_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	st "uix.su/teamboard/server/servertest"
)

func TestTwoBridgesPassEachMessageOnOnce(t *testing.T) {
	w := newWorld(t)
	const group = -100
	tg := telegramtest.New(t, time.Millisecond)
	tg.AddChat(models.Chat{ID: group, Type: models.ChatTypeGroup})
	token, err := w.BridgeToken(t.Context(), "telegram")
	require.NoError(t, err)
	st.Do(t, w.Owner, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "telegram:1"})
	background(t, func(ctx context.Context) error {
		return telegram.Run(ctx, telegram.Config{URL: w.URL(), Token: token, BotToken: telegramtest.Token, BotURL: tg.URL, Chat: group,
			Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
	})

	tg.Write(group, models.User{ID: 1}, models.Message{Text: "ping @channel"})
	copied := w.mm.Await("owner via telegram", "ping @channel")
	require.Empty(t, copied.Mentions)
	w.reply(w.guest, copied, "pong")
	tg.Await("visitor via mattermost", "pong")
	w.say(api.ChatSendInput{Text: "the end"})
	w.mm.Await("the end")
	w.flush()

	require.Equal(t, []string{"ping @channel", "pong", "the end"}, w.stored())
	require.Equal(t, []int{1, 0}, []int{strings.Count(w.posted(), "ping"), strings.Count(w.posted(), "pong")})
	require.NotContains(t, tg.Posts()[0].Text, "ping")
}
