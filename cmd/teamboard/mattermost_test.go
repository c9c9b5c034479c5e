package main

import (
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/internal/double/mattermost"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/servertest"
)

func TestServeRunsBothBridges(t *testing.T) {
	t.Parallel()
	mm, tg := mattermost.New(t), telegramtest.New(t, 1)
	p := newProgram(t, withOwner, "TEAMBOARD_DATABASE_URL="+pgtest.NewDatabase(t, nil),
		"TEAMBOARD_MATTERMOST_TOKEN="+mattermost.Token, "TEAMBOARD_TELEGRAM_TOKEN="+telegramtest.Token)
	require.Contains(t, p.run(2, "serve"), "--mattermost-url")

	s := p.serve("--mattermost-url", mm.URL+"/", "--telegram-url", tg.URL)
	mm.AwaitSocket()
	bridges := servertest.Do(t, s.owner, api.BridgeList, api.BridgeListInput{}).Items
	require.Equal(t, "mattermost", bridges[0].Service)
	mm.Write(mattermost.Post{UserID: mm.AddUser(mattermost.User{Username: "boss"}).ID, ChannelID: mm.AddChannel(mattermost.Open, "Team"),
		Message: "!connect " + bridges[0].SetupCode})
	mm.Await("now connected")
	tg.AddChat(models.Chat{ID: -1, Type: models.ChatTypeGroup})
	tg.Write(-1, models.User{ID: 1}, models.Message{Text: "hello"})
	tg.AwaitConfirmed()
	terminate(t, s.Cmd)
}
