package telegram_test

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/bridges/telegram"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/internal/dev/chatsuite"
)

func TestWhatEveryChatBridgeDoes(t *testing.T) {
	chatsuite.Run(t, "telegram", func(t *testing.T) chatsuite.Chat[telegramtest.Post] {
		c := suiteChat{t: t, tg: telegramtest.New(t, second)}
		c.tg.AddChat(models.Chat{ID: group, Type: models.ChatTypeGroup, Title: "Team"})
		for _, user := range suitePeople {
			c.tg.AddChat(models.Chat{ID: user.ID, Type: models.ChatTypePrivate})
		}
		return c
	})
}

var suitePeople = map[chatsuite.Who]models.User{chatsuite.Owner: owner, chatsuite.Guest: guest}

type suiteChat struct {
	t  *testing.T
	tg *telegramtest.Server
}

func (c suiteChat) Run(ctx context.Context, url, token string) error {
	return telegram.Run(ctx, telegram.Faster(telegram.Config{URL: url, Token: token, BotToken: telegramtest.Token, BotURL: c.tg.URL,
		Logger: slog.New(slog.NewTextHandler(c.t.Output(), nil))}, second))
}

func (suiteChat) Command(name string) string {
	return "/" + strings.Replace(name, "connect", "start", 1)
}

func (c suiteChat) Write(who chatsuite.Who, text string) {
	c.tg.Write(group, suitePeople[who], models.Message{Text: text})
}

func (c suiteChat) Whisper(who chatsuite.Who, text string) {
	c.tg.Write(suitePeople[who].ID, suitePeople[who], models.Message{Text: text})
}

func (c suiteChat) Reply(who chatsuite.Who, to telegramtest.Post, text string) {
	c.tg.Write(group, suitePeople[who], models.Message{Text: text, ReplyToMessage: &to.Message})
}

func (c suiteChat) Send(to *telegramtest.Post, text, name string, content []byte) func(string) {
	m, id := models.Message{Caption: text}, c.tg.AddFile(content)
	if strings.HasSuffix(name, ".ogg") {
		m.Voice = &models.Voice{FileID: id}
	} else {
		m.Document = &models.Document{FileID: id, FileName: name}
	}
	if to != nil {
		m.ReplyToMessage = &to.Message
	}
	sent := c.tg.Write(group, owner, m)
	return func(text string) {
		sent.Caption = text
		c.tg.Edit(sent, "")
	}
}

func (c suiteChat) WriteElsewhere(who chatsuite.Who, text string) {
	c.tg.AddChat(models.Chat{ID: group - 1, Type: models.ChatTypeGroup, Title: "Elsewhere"})
	c.tg.Write(group-1, suitePeople[who], models.Message{Text: text})
}

func (c suiteChat) Break(fault chatsuite.Fault) {
	c.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		switch {
		case fault == chatsuite.NoDownloads && r.Method == "getFile":
			return &telegramtest.Failure{Code: http.StatusBadGateway, Description: "Bad Gateway"}
		case fault == chatsuite.Muted && r.Method == "sendMessage" && strings.HasPrefix(r.FormValue("chat_id"), "-"):
			return &telegramtest.Failure{Code: http.StatusBadRequest, Description: "Bad Request: not enough rights to send text messages to the chat"}
		}
		return nil
	})
}

func (c suiteChat) Cut(word string, arrives bool, cut func()) {
	var down bool
	c.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		first := !down && r.Method == "sendMessage" && strings.Contains(r.FormValue("text"), word)
		if first {
			down = true
			cut()
		}
		if !down || r.Method != "sendMessage" {
			return nil
		}
		return &telegramtest.Failure{Code: http.StatusGatewayTimeout, Description: "Gateway Timeout", Late: first && arrives}
	})
}

func (c suiteChat) Choose(who chatsuite.Who, on telegramtest.Post, label string) {
	c.tg.Press(suitePeople[who], on, label)
}

func (c suiteChat) Await(words ...string) telegramtest.Post { return c.tg.Await(words...) }

func (c suiteChat) Posted() string { return (&world{tg: c.tg}).posted() }

func (c suiteChat) Throttle() func() int {
	var calls atomic.Int64
	c.tg.Fail(func(telegramtest.Request) *telegramtest.Failure {
		if calls.Add(1)%3 != 0 {
			return nil
		}
		return &telegramtest.Failure{Code: http.StatusTooManyRequests, Description: "Too Many Requests: retry after 1", RetryAfter: 1}
	})
	return func() int { return int(calls.Load() / 3) }
}
