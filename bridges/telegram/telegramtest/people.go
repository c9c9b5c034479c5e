package telegramtest

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"
)

// Post is a message from the bot, as its last edit left it.
type Post struct {
	models.Message
	Method    string
	Topic     string
	RepliesTo int
	Silent    bool
	Edits     int
	FileName  string
	Content   []byte
}

// AddChat makes a chat that the bot is in.
func (s *Server) AddChat(c models.Chat) { s.change(func() { s.addChat(c) }) }

func (s *Server) addChat(c models.Chat) {
	s.chats[c.ID] = &chat{Chat: c, messages: map[int]*models.Message{}, topics: map[int]string{}}
}

// Upgrade turns a group into a supergroup with another id.
func (s *Server) Upgrade(from, to int64) {
	s.change(func() {
		old := s.chats[from]
		old.movedTo = to
		s.addChat(models.Chat{ID: to, Type: models.ChatTypeSupergroup, Title: old.Title})
		s.push(models.Update{Message: &models.Message{ID: s.nextMessage(old), Chat: old.Chat, MigrateToChatID: to}})
		s.push(models.Update{Message: &models.Message{ID: s.nextMessage(s.chats[to]), Chat: s.chats[to].Chat, MigrateFromChatID: from}})
	})
}

// DeleteTopic removes a topic from a forum.
func (s *Server) DeleteTopic(chat int64, topic int) {
	s.change(func() { delete(s.chats[chat].topics, topic) })
}

// AddFile stores content that a message can name by the returned file id.
func (s *Server) AddFile(content []byte) (id string) {
	s.change(func() {
		id = "file" + strconv.Itoa(s.next())
		s.files[id] = content
	})
	return id
}

// Write sends a person's message to a chat. In privacy mode the bot gets only commands and replies.
func (s *Server) Write(chat int64, from models.User, m models.Message) models.Message {
	s.change(func() {
		c := s.chats[chat]
		m.ID, m.Chat, m.From, m.Date = s.nextMessage(c), c.Chat, &from, int(time.Now().Unix())
		if m.IsTopicMessage = m.MessageThreadID != 0; m.IsTopicMessage && m.ReplyToMessage == nil {
			m.ReplyToMessage = &models.Message{ID: m.MessageThreadID, Chat: c.Chat, ForumTopicCreated: &models.ForumTopicCreated{}}
		}
		sent := m
		c.messages[m.ID] = &sent
		if !s.privacy || chat > 0 || strings.HasPrefix(m.Text, "/") || m.ReplyToMessage != nil {
			s.push(models.Update{Message: &sent})
		}
	})
	return m
}

// Edit changes the text of a person's message.
func (s *Server) Edit(m models.Message, text string) {
	m.Text, m.EditDate = text, int(time.Now().Unix())
	s.change(func() { s.push(models.Update{EditedMessage: &m}) })
}

// Press presses a button as it stood on post, and returns the bot's answer.
func (s *Server) Press(from models.User, post Post, label string) (toast string) {
	s.t.Helper()
	query := &models.CallbackQuery{From: from, Message: models.MaybeInaccessibleMessage{Message: &post.Message}}
	if post.ReplyMarkup != nil {
		for _, button := range slices.Concat(post.ReplyMarkup.InlineKeyboard...) {
			if strings.Contains(button.Text, label) {
				query.Data = button.CallbackData
			}
		}
	}
	if query.Data == "" {
		s.t.Fatalf("no button %q on %q", label, post.Text)
	}
	s.change(func() {
		query.ID = strconv.Itoa(s.next())
		s.push(models.Update{CallbackQuery: query})
	})
	s.await("an answer to the press", func() (answered bool) {
		toast, answered = s.toasts[query.ID]
		return answered
	})
	return toast
}

func (s *Server) push(u models.Update) {
	u.ID = int64(s.next())
	s.updates = append(s.updates, u)
}

// Posts returns what the bot has sent, oldest first.
func (s *Server) Posts() []Post {
	s.mu.Lock()
	defer s.mu.Unlock()
	posts := make([]Post, len(s.posts))
	for i, post := range s.posts {
		posts[i] = *post
	}
	return posts
}

// Await waits for a post whose text or file name contains every one of words.
func (s *Server) Await(words ...string) (found Post) {
	s.t.Helper()
	s.await("a post with "+strings.Join(words, " and "), func() bool {
		for _, post := range s.posts {
			if !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(post.Text+post.FileName, w) }) {
				found = *post
				return true
			}
		}
		return false
	})
	return found
}

// AwaitConfirmed waits until the bot has confirmed every update.
func (s *Server) AwaitConfirmed() {
	s.t.Helper()
	s.await("every update to be confirmed", func() bool { return len(s.updates) == 0 })
}

func (s *Server) await(what string, done func() bool) {
	s.t.Helper()
	if s.wait(nil, patience, done) {
		return
	}
	for _, post := range s.Posts() {
		s.t.Logf("posted: %.300q", post.Text)
	}
	s.t.Fatalf("waited in vain for %s", what)
}
