package telegramtest

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-telegram/bot/models"
)

func (s *Server) call(r Request) (any, *Failure) {
	if s.fault != nil {
		if failure := s.fault(r); failure != nil {
			if failure.Late {
				_, _ = s.do(r) // whatever it answers is lost
			}
			return nil, failure
		}
	}
	return s.do(r)
}

func (s *Server) do(r Request) (any, *Failure) {
	switch r.Method {
	case "getMe":
		return models.User{ID: botID, IsBot: true, Username: BotName, CanReadAllGroupMessages: !s.privacy}, nil
	case "setMyCommands":
		return true, nil
	case "getFile":
		return s.getFile(r.FormValue("file_id"))
	case "answerCallbackQuery":
		if utf8.RuneCountInString(r.FormValue("text")) > maxToast {
			return nil, s.breach(http.StatusBadRequest, "Bad Request: MESSAGE_TOO_LONG")
		}
		s.toasts[r.FormValue("callback_query_id")] = r.FormValue("text")
		return true, nil
	}
	c := s.chats[int64(r.number("chat_id"))]
	if c == nil {
		return nil, badRequest("chat not found")
	}
	if c.movedTo != 0 {
		failure := badRequest("group chat was upgraded to a supergroup chat")
		failure.MigrateTo = c.movedTo
		return nil, failure
	}
	return s.callChat(r, c)
}

func (s *Server) callChat(r Request, c *chat) (any, *Failure) {
	switch r.Method {
	case "getChat":
		return c.Chat, nil
	case "getChatMember":
		return map[string]any{"status": "member", "user": models.User{ID: botID}}, nil
	case "createForumTopic":
		if !c.IsForum {
			return nil, badRequest("the chat is not a forum")
		}
		id := s.nextMessage(c)
		c.topics[id] = r.FormValue("name")
		c.messages[id] = &models.Message{ID: id, MessageThreadID: id, Chat: c.Chat, Date: int(time.Now().Unix()),
			From: &models.User{ID: botID, IsBot: true}, ForumTopicCreated: &models.ForumTopicCreated{Name: c.topics[id]}}
		return models.ForumTopic{MessageThreadID: id, Name: c.topics[id]}, nil
	case "sendMessage", "sendPhoto", "sendDocument", "sendVoice":
		return s.send(r, c)
	case "editMessageText":
		return s.edit(r, c)
	case "editMessageMedia":
		return s.editMedia(r, c)
	case "deleteForumTopic", "editForumTopic":
		return s.changeTopic(r, c)
	case "deleteMessage":
		return s.delete(r, c)
	}
	return nil, s.breach(http.StatusNotFound, "Not Found: method %s", r.Method)
}

func (s *Server) send(r Request, c *chat) (any, *Failure) {
	post := &Post{Method: r.Method, Silent: r.FormValue("disable_notification") == "true"}
	post.Chat, post.Date, post.From = c.Chat, int(time.Now().Unix()), &models.User{ID: botID, IsBot: true, Username: BotName}
	if err := post.read(r); err != nil {
		return nil, s.breach(http.StatusBadRequest, "Bad Request: %v", err)
	}
	if post.MessageThreadID = r.number("message_thread_id"); post.MessageThreadID != 0 {
		if post.Topic = c.topics[post.MessageThreadID]; post.Topic == "" {
			return nil, badRequest("message thread not found")
		}
	}
	var reply models.ReplyParameters
	if err := r.object("reply_parameters", &reply); err != nil {
		return nil, s.breach(http.StatusBadRequest, "Bad Request: %v", err)
	}
	if to := c.messages[reply.MessageID]; to != nil {
		if post.RepliesTo = to.ID; to.ForumTopicCreated != nil && post.MessageThreadID == 0 {
			post.MessageThreadID, post.Topic = to.ID, c.topics[to.ID]
		}
	} else if reply.MessageID != 0 && !reply.AllowSendingWithoutReply {
		return nil, badRequest("message to be replied not found")
	}
	if failure := s.throttle(c); failure != nil {
		return nil, failure
	}
	post.ID = s.nextMessage(c)
	c.messages[post.ID] = &post.Message
	s.posts = append(s.posts, post)
	sent := post.Message
	if to := c.messages[post.RepliesTo]; to != nil && to.MessageThreadID == post.MessageThreadID {
		sent.ReplyToMessage = new(*to)
		sent.ReplyToMessage.ReplyToMessage = nil
	}
	return sent, nil
}

func (s *Server) delete(r Request, c *chat) (any, *Failure) {
	id := r.number("message_id")
	if c.messages[id] == nil {
		return nil, badRequest("message to delete not found")
	}
	delete(c.messages, id)
	s.posts = slices.DeleteFunc(s.posts, func(p *Post) bool { return p.Chat.ID == c.ID && p.ID == id })
	return true, nil
}

func (s *Server) edit(r Request, c *chat) (any, *Failure) {
	i := slices.IndexFunc(s.posts, func(p *Post) bool { return p.Chat.ID == c.ID && p.ID == r.number("message_id") })
	if i < 0 {
		return nil, badRequest("message to edit not found")
	}
	if s.posts[i].Method != "sendMessage" {
		return nil, badRequest("there is no text in the message to edit")
	}
	edited := *s.posts[i]
	if err := edited.read(r); err != nil {
		return nil, s.breach(http.StatusBadRequest, "Bad Request: %v", err)
	}
	if slices.Equal(encode(edited.Message), encode(s.posts[i].Message)) {
		return nil, badRequest("message is not modified")
	}
	if failure := s.throttle(c); failure != nil {
		return nil, failure
	}
	edited.Edits++
	*s.posts[i] = edited
	return edited.Message, nil
}

// read takes a post's content from a request, and checks it.
func (p *Post) read(r Request) error {
	p.Text, p.Caption, p.Entities, p.ReplyMarkup = r.FormValue("text"), r.FormValue("caption"), nil, nil
	if r.FormValue("parse_mode") != "" {
		return errors.New("the double accepts entities, not parse_mode")
	}
	if err := errors.Join(r.object("entities", &p.Entities), r.object("reply_markup", &p.ReplyMarkup)); err != nil {
		return err
	}
	if p.Method == "sendMessage" {
		return errors.Join(CheckText(p.Text, p.Entities), checkButtons(p.ReplyMarkup))
	}
	file, header, err := r.FormFile(strings.ToLower(strings.TrimPrefix(p.Method, "send")))
	if err != nil {
		return err
	}
	if header.Size == 0 || header.Size > maxUpload || utf8.RuneCountInString(p.Caption) > maxCaption {
		return errors.New("the file is empty or too big, or its caption too long")
	}
	switch p.FileName = header.Filename; p.Method {
	case "sendPhoto":
		p.Photo = []models.PhotoSize{{FileSize: int(header.Size)}}
	case "sendVoice":
		p.Voice = &models.Voice{FileSize: header.Size}
	default:
		p.Document = &models.Document{FileName: p.FileName, FileSize: header.Size}
	}
	p.Content, err = io.ReadAll(file)
	return errors.Join(err, file.Close())
}

func (s *Server) getFile(id string) (any, *Failure) {
	content, ok := s.files[id]
	switch {
	case !ok:
		return nil, badRequest("invalid file_id")
	case len(content) > maxDownload:
		return nil, badRequest("file is too big")
	}
	return models.File{FileID: id, FilePath: id, FileSize: int64(len(content))}, nil
}

// getUpdates forgets the updates below the offset, and ends an earlier poll with a conflict.
func (s *Server) getUpdates(r Request) (result json.RawMessage, failure *Failure) {
	var mine int
	s.change(func() {
		if s.fault != nil {
			if failure = s.fault(r); failure != nil {
				return
			}
		}
		s.poller++
		mine = s.poller
		s.updates = slices.DeleteFunc(s.updates, func(u models.Update) bool { return u.ID < int64(r.number("offset")) })
	})
	if failure != nil {
		return nil, failure
	}
	result = json.RawMessage("[]")
	s.wait(r.Context().Done(), time.Duration(r.number("timeout"))*time.Second, func() bool {
		if s.poller != mine {
			failure = &Failure{Code: http.StatusConflict, Description: "Conflict: terminated by other getUpdates request"}
		} else if len(s.updates) > 0 {
			result = encode(s.updates[:min(len(s.updates), 100)])
		}
		return failure != nil || len(s.updates) > 0
	})
	return result, failure
}

func (r Request) number(field string) int {
	n, _ := strconv.Atoi(r.FormValue(field)) // an absent field is 0
	return n
}

func (r Request) object(field string, into any) error {
	if r.FormValue(field) == "" {
		return nil
	}
	return json.Unmarshal([]byte(r.FormValue(field)), into)
}
