package telegram

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
)

var commandPattern = regexp.MustCompile(`^/(\w+)(?:@(\w+))?(?:\s+|$)`)

// convert reports false for an update that means nothing to the board.
func convert(update *models.Update, botName string) (mirror.Update, bool) {
	if query := update.CallbackQuery; query != nil {
		u := mirror.Update{Key: "press:" + query.ID, From: person(query.From), Press: query.ID, Data: query.Data}
		if m := query.Message.Message; m != nil {
			u.Room, u.Message = room(m.Chat), messageID(m.Chat, m.ID)
		} else if m := query.Message.InaccessibleMessage; m != nil {
			u.Room, u.Message = room(m.Chat), messageID(m.Chat, m.MessageID)
		}
		return u, true
	}
	m := cmp.Or(update.Message, update.EditedMessage)
	switch {
	case m == nil:
		return mirror.Update{}, false
	case m.MigrateToChatID != 0:
		return mirror.Update{Room: room(m.Chat), MovedTo: strconv.FormatInt(m.MigrateToChatID, 10)}, true
	case m.MigrateFromChatID != 0:
		return mirror.Update{Room: room(models.Chat{ID: m.MigrateFromChatID}), MovedTo: room(m.Chat).ID}, true
	}
	u, ok := message(m, botName)
	if update.EditedMessage != nil {
		u.Edited, u.Key = true, fmt.Sprintf("%s:edit:%d", u.Key, update.ID)
		ok = ok && u.Command == ""
	}
	return u, ok
}

func message(m *models.Message, botName string) (mirror.Update, bool) {
	id := messageID(m.Chat, m.ID)
	u := mirror.Update{Key: id, Message: id, Room: room(m.Chat), Files: files(m)}
	switch {
	case m.SenderChat != nil:
		// Every anonymous administrator shares one user id, which must never be linked.
		u.From = mirror.Person{ID: "chat" + room(*m.SenderChat).ID, Name: m.SenderChat.Title}
	case m.From != nil:
		u.From = person(*m.From)
	default:
		return u, false
	}
	if m.IsTopicMessage {
		u.Topic = strconv.Itoa(m.MessageThreadID)
	}
	// Inside a topic, a message that answers nothing replies to the topic's opening.
	if to := m.ReplyToMessage; to != nil && to.ForumTopicCreated == nil {
		u.ReplyTo = messageID(m.Chat, to.ID)
	}
	if m.Quote != nil {
		u.Quote = m.Quote.Text
	}
	text, start := cmp.Or(m.Text, m.Caption), 0
	// A forwarded command is someone else's words, not an order.
	if command := commandPattern.FindStringSubmatch(text); command != nil && m.ForwardOrigin == nil {
		if command[2] != "" && !strings.EqualFold(command[2], botName) {
			return u, false
		}
		u.Command, start = strings.ToLower(command[1]), len(command[0])
	}
	if u.Text = formatted(text, append(m.Entities, m.CaptionEntities...), start); m.Sticker != nil {
		u.Text = richtext.Plain(m.Sticker.Emoji)
	}
	if m.SenderChat != nil && u.Command == "link" {
		return u, false
	}
	return u, u.Command != "" || len(u.Text) > 0 || len(u.Files) > 0
}

func files(m *models.Message) []mirror.File {
	one := func(id, name, contentType string) []mirror.File {
		return []mirror.File{{ID: id, Name: name, ContentType: contentType}}
	}
	switch {
	case len(m.Photo) > 0:
		return one(m.Photo[len(m.Photo)-1].FileID, "photo.jpg", "image/jpeg") // sizes come smallest first
	case m.Voice != nil:
		return one(m.Voice.FileID, "voice.ogg", cmp.Or(m.Voice.MimeType, "audio/ogg"))
	case m.Document != nil:
		return one(m.Document.FileID, fileName(m.Document.FileName, "document"), m.Document.MimeType)
	case m.Audio != nil:
		return one(m.Audio.FileID, fileName(m.Audio.FileName, "audio"), m.Audio.MimeType)
	case m.Video != nil:
		return one(m.Video.FileID, fileName(m.Video.FileName, "video.mp4"), m.Video.MimeType)
	case m.VideoNote != nil:
		return one(m.VideoNote.FileID, "video.mp4", "video/mp4")
	}
	return nil
}

// maxNameBytes is the longest name that the tracker stores a file under.
const maxNameBytes = 255

// fileName makes a sender's name for a file one harmless segment of a path.
func fileName(name, fallback string) string {
	name = strings.Map(func(r rune) rune {
		if r == '/' || r == '\\' || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '_'
		}
		return r
	}, name)
	if over := len(name) - maxNameBytes; over > 0 {
		name = strings.ToValidUTF8(name[over:], "") // the end holds the extension
	}
	return cmp.Or(strings.Trim(name, ". "), fallback)
}

func room(chat models.Chat) api.BridgeRoom {
	return api.BridgeRoom{ID: strconv.FormatInt(chat.ID, 10), Title: cmp.Or(chat.Title, chat.FirstName)}
}

func person(user models.User) mirror.Person {
	return mirror.Person{ID: strconv.FormatInt(user.ID, 10), Handle: user.Username,
		Name: cmp.Or(strings.TrimSpace(user.FirstName+" "+user.LastName), user.Username)}
}
