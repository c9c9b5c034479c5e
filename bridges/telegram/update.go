package telegram

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/mirror"
)

var commandPattern = regexp.MustCompile(`^/(\w+)(?:@(\w+))?(?:\s+|$)`)

// convert reports false for an update that means nothing to the board.
func (s *service) convert(in update, botName string) (mirror.Update, bool) {
	if query := in.CallbackQuery; query != nil {
		u := mirror.Update{Key: "press:" + query.ID, From: person(query.From), Press: query.ID, Data: query.Data}
		if m := query.Message; m != nil {
			u.Room, u.Message = room(m.Chat), messageID(m.Chat, m.ID)
			u.Private = m.Chat.Type == models.ChatTypePrivate
		}
		return u, true
	}
	m, edited := cmp.Or(in.Message, in.EditedMessage), in.EditedMessage != nil
	switch {
	case m == nil:
		return mirror.Update{}, false
	case m.MigrateToChatID != 0:
		return mirror.Update{Room: room(m.Chat), MovedTo: strconv.FormatInt(m.MigrateToChatID, 10)}, true
	case m.MigrateFromChatID != 0:
		return mirror.Update{Room: room(models.Chat{ID: m.MigrateFromChatID}), MovedTo: room(m.Chat).ID}, true
	// Nobody types the edits of a location or a poll. They are a walk, and other people's votes and options.
	case m.isService(), m.From == nil && m.SenderChat == nil, edited && (m.Location != nil || m.Poll != nil):
		return mirror.Update{}, false
	}
	u := m.content()
	u.Key, u.Album, u.Version = u.Message, m.MediaGroupID, s.version(m, u)
	m.place(&u)
	if edited {
		u.Edited, u.Key = true, fmt.Sprintf("%s:edit:%d", u.Key, in.ID)
		if list := m.Checklist; list != nil && list.OthersCanAddTasks {
			u.Origin = cmp.Or(u.Origin, checklistName(list))
		}
	}
	return u, !m.typed() || takeCommand(&u, botName)
}

// place says where a message stands, and what it answers.
func (m *message) place(u *mirror.Update) {
	u.Private = m.Chat.Type == models.ChatTypePrivate
	if m.IsTopicMessage {
		u.Topic = strconv.Itoa(m.MessageThreadID)
	}
	if m.Quote != nil {
		u.Quote = m.Quote.Text
	}
	// Inside a topic, a message that answers nothing replies to the topic's opening.
	if to := m.replied; to != nil && to.ForumTopicCreated == nil {
		u.ReplyTo, u.Replied = messageID(m.Chat, to.ID), new(to.content())
	}
	if to := m.changes(); to != 0 {
		u.ReplyTo, u.Replied = messageID(m.Chat, to), nil
	}
	if to := m.external; to != nil {
		to.Text, to.Entities = u.Quote, nil
		u.Replied, u.External = new(to.content()), true
		// It may stand in another topic of this very group.
		if to.Chat.ID == m.Chat.ID && to.ID != 0 {
			u.ReplyTo = messageID(m.Chat, to.ID)
		}
	}
	if story := m.ReplyToStory; story != nil {
		u.Replied, u.External = &mirror.Update{Origin: chatName(story.Chat, ""), Unreadable: true}, true
	}
}

// takeCommand moves a command out of the text. It reports false for one that names another bot.
func takeCommand(u *mirror.Update, botName string) bool {
	command := commandPattern.FindStringSubmatch(u.Text.String())
	// A forwarded command is someone else's words, and one set as code is only being talked about.
	if command == nil || u.Origin != "" || u.Text[0].Code || u.Text[0].Block {
		return true
	}
	u.Command, u.Text = strings.ToLower(command[1]), u.Text.From(len(command[0]))
	return command[2] == "" || strings.EqualFold(command[2], botName)
}

// version lets an edit be told from a reaction, which Telegram may report as one.
// It outlasts a message that is erased, so it is keyed by a secret that the tracker does not hold.
func (s *service) version(m *message, u mirror.Update) mirror.Version {
	sum := func(content string) string {
		mac := hmac.New(sha256.New, []byte(s.token))
		mac.Write([]byte(u.Message + " " + content))
		return fmt.Sprintf("%x", mac.Sum(nil)[:8])
	}
	text := u.Text.Markdown()
	if m.Checklist != nil {
		text = strings.ReplaceAll(text, checkbox(true), checkbox(false)) // a tick is a message of its own
	}
	// A file's id may differ from one update to the next, unlike its unique id.
	var files string
	for _, file := range m.attachments() {
		files += file.unique + " "
	}
	return mirror.Version{Text: sum(text), Files: sum(files)}
}

func room(chat models.Chat) api.BridgeRoom {
	return api.BridgeRoom{ID: strconv.FormatInt(chat.ID, 10), Title: cmp.Or(chat.Title, chat.FirstName)}
}

func person(user models.User) mirror.Person {
	return mirror.Person{ID: strconv.FormatInt(user.ID, 10), Handle: user.Username,
		Name: cmp.Or(strings.TrimSpace(user.FirstName+" "+user.LastName), user.Username)}
}
