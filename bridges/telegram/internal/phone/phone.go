// Package phone adds to telegramtest what people do in Telegram besides typing, in the shapes that the
// Bot API's description gives them. Like telegramtest, it was not written from traffic.
package phone

import (
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/bridges/telegram/telegramtest"
)

// The accounts that stand in From when a chat is the sender.
var (
	anonymousAdmins = models.User{ID: 1087968824, IsBot: true, FirstName: "Group", Username: "GroupAnonymousBot"}
	channels        = models.User{ID: 136817688, IsBot: true, FirstName: "Channel", Username: "Channel_Bot"}
	telegram        = models.User{ID: 777000, FirstName: "Telegram"}
)

var albums atomic.Int64

// Phone is one person's, with one chat open.
type Phone struct {
	Server *telegramtest.Server
	Chat   int64
	User   models.User
}

// Send writes a message.
func (p Phone) Send(m models.Message) models.Message { return p.Server.Write(p.Chat, p.User, m) }

// Reply answers a message. The copy of that holds no further reply.
func (p Phone) Reply(to models.Message, text string) models.Message {
	to.ReplyToMessage = nil
	return p.Send(models.Message{Text: text, ReplyToMessage: &to, MessageThreadID: to.MessageThreadID})
}

// Forward passes on what author wrote elsewhere. The person who forwards it is its From.
func (p Phone) Forward(author models.User, m models.Message) models.Message {
	m.ForwardOrigin = Origin(author)
	return p.Send(m)
}

// Origin says that author wrote a message.
func Origin(author models.User) *models.MessageOrigin {
	return &models.MessageOrigin{Type: models.MessageOriginTypeUser, MessageOriginUser: &models.MessageOriginUser{Date: 1, SenderUser: author}}
}

// SendAs writes in the name of a chat: the group itself, as an anonymous administrator does, or a channel.
func (p Phone) SendAs(chat models.Chat, m models.Message) models.Message {
	if m.SenderChat, p.User = &chat, channels; chat.ID == p.Chat {
		p.User = anonymousAdmins
	}
	return p.Send(m)
}

// Publish posts in a channel whose discussion group is the chat, where Telegram then repeats it.
func (p Phone) Publish(channel models.Chat, m models.Message) models.Message {
	p.User, m.SenderChat, m.IsAutomaticForward = telegram, &channel, true
	m.ForwardOrigin = &models.MessageOrigin{Type: models.MessageOriginTypeChannel,
		MessageOriginChannel: &models.MessageOriginChannel{Date: 1, Chat: channel, MessageID: 1}}
	return p.Send(m)
}

// Photo is a message with a picture in two sizes, of which the larger holds content.
func (p Phone) Photo(content, caption string) models.Message {
	id := p.Server.AddFile([]byte(content))
	return models.Message{Caption: caption, Photo: []models.PhotoSize{{FileID: "thumbnail"}, {FileID: id, FileUniqueID: "unique " + id}}}
}

// Album makes messages the parts of one album. They can be sent together or apart.
func Album(parts ...models.Message) []models.Message {
	id := strconv.FormatInt(albums.Add(1), 10)
	for i := range parts {
		parts[i].MediaGroupID = id
	}
	return parts
}

// SendTogether writes messages with no time between them: a poll that is open gets the first, and the next one all.
// It takes the place of any fault that the server was given.
func (p Phone) SendTogether(messages ...models.Message) (sent []models.Message) {
	p.Server.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.Method != "getUpdates" {
			return nil
		}
		return &telegramtest.Failure{Code: http.StatusTooManyRequests, RetryAfter: 1}
	})
	defer p.Server.Fail(nil)
	for _, m := range messages {
		sent = append(sent, p.Send(m))
	}
	return sent
}

// Change edits a message into m, which is a changed copy of it.
func (p Phone) Change(m models.Message) { p.Server.Edit(m, m.Text) }

// React puts a first reaction on a message, which a bot may get as an edit that changes nothing.
func (p Phone) React(m models.Message) { p.Change(m) }
