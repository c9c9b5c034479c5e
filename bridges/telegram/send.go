package telegram

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
)

var noPreview = &models.LinkPreviewOptions{IsDisabled: bot.True()}

func (s *service) Send(ctx context.Context, post mirror.Post) (string, error) {
	topic, _ := strconv.Atoi(post.Topic) // no topic is 0
	send := s.sendText
	if post.File != nil {
		send = s.sendFile
	} else if post.OpensTopic {
		send = s.openTopic
	}
	after := s.newest(chatID(post.Room))
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	message, err := send(ctx, post, topic)
	switch {
	case err == nil:
		if post.Mark != "" { // any other goes to a foreign group
			s.sent(message, after)
		}
		return postID(message.Chat, message.ID, post.OpensTopic), nil
	case !connected.Load(), isRefusal(err):
		return "", &mirror.UnsentError{Err: s.classify(err)}
	}
	return "", s.classify(err)
}

func (s *service) sendText(ctx context.Context, post mirror.Post, topic int) (*models.Message, error) {
	params := &bot.SendMessageParams{ChatID: post.Room, MessageThreadID: topic, Text: post.Text.String(),
		Entities: entities(post.Text), LinkPreviewOptions: noPreview, DisableNotification: post.Silent}
	if room, id := splitMessageID(post.ReplyTo); room == post.Room {
		params.ReplyParameters = &models.ReplyParameters{MessageID: id, AllowSendingWithoutReply: true}
	}
	if len(post.Buttons) > 0 {
		params.ReplyMarkup = keyboard(post.Buttons)
	}
	return s.bot.SendMessage(ctx, params)
}

// sendFile falls back to a document when Telegram will not take a file as a photo or a voice note.
func (s *service) sendFile(ctx context.Context, post mirror.Post, topic int) (message *models.Message, err error) {
	upload := func() models.InputFile {
		return &models.InputFileUpload{Filename: post.File.Name, Data: bytes.NewReader(post.File.Content)}
	}
	switch kind := post.File.ContentType; {
	case isPhoto(post.File):
		message, err = s.carrier.SendPhoto(ctx, &bot.SendPhotoParams{
			ChatID: post.Room, MessageThreadID: topic, Photo: upload(), DisableNotification: post.Silent})
	case kind == "audio/ogg", kind == "application/ogg":
		message, err = s.carrier.SendVoice(ctx, &bot.SendVoiceParams{
			ChatID: post.Room, MessageThreadID: topic, Voice: upload(), DisableNotification: post.Silent})
	default:
		err = bot.ErrorBadRequest
	}
	if !errors.Is(err, bot.ErrorBadRequest) {
		return message, err
	}
	return s.carrier.SendDocument(ctx, &bot.SendDocumentParams{
		ChatID: post.Room, MessageThreadID: topic, Document: upload(), DisableNotification: post.Silent})
}

func isPhoto(file *mirror.File) bool {
	return file.ContentType == "image/jpeg" || file.ContentType == "image/png"
}

// keyboard puts a pair of buttons side by side, and more of them one under another.
func keyboard(buttons []mirror.Button) *models.InlineKeyboardMarkup {
	var rows [][]models.InlineKeyboardButton
	for _, button := range buttons {
		rows = append(rows, []models.InlineKeyboardButton{{Text: button.Label, CallbackData: button.Data}})
	}
	if len(rows) == 2 && richtext.Units(buttons[0].Label+buttons[1].Label) <= 32 {
		rows = [][]models.InlineKeyboardButton{{rows[0][0], rows[1][0]}}
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: rows}
}

func (s *service) Edit(ctx context.Context, id string, text richtext.Text) error {
	room, message := splitMessageID(id)
	_, err := s.bot.EditMessageText(ctx, &bot.EditMessageTextParams{
		ChatID: room, MessageID: message, Text: text.String(), Entities: entities(text), LinkPreviewOptions: noPreview})
	if err == nil || strings.Contains(err.Error(), "message is not modified") {
		return nil
	}
	return s.classifyChange(err)
}

func (s *service) Delete(ctx context.Context, id string) error {
	room, message := splitMessageID(id)
	_, err := s.bot.DeleteMessage(ctx, &bot.DeleteMessageParams{ChatID: room, MessageID: message})
	if err == nil || strings.Contains(err.Error(), "message to delete not found") {
		return nil
	}
	return s.classifyChange(err)
}

// BlankFile cannot work on a voice note, which Telegram lets nobody edit.
func (s *service) BlankFile(ctx context.Context, id string) error {
	room, message := splitMessageID(id)
	_, err := s.carrier.EditMessageMedia(ctx, &bot.EditMessageMediaParams{ChatID: room, MessageID: message,
		Media: &models.InputMediaDocument{Media: "attach://erased.txt", MediaAttachment: strings.NewReader(api.Elision)}})
	return s.classifyChange(err)
}

// classifyChange is classify for an old message, which may lie in a group or a topic that is gone for good.
func (s *service) classifyChange(err error) error {
	err = s.classify(err)
	if _, moved := errors.AsType[*mirror.MovedError](err); moved || errors.Is(err, mirror.ErrCannotPost) || errors.Is(err, mirror.ErrTopicGone) {
		return fmt.Errorf("%w: %s", mirror.ErrRefused, err.Error())
	}
	return err
}

func (s *service) Acknowledge(ctx context.Context, press, text string) error {
	// A long answer explains a refusal, and needs more time than a passing toast gives.
	_, err := s.bot.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{
		CallbackQueryID: press, Text: text, ShowAlert: richtext.Units(text) > 40})
	return s.classify(err)
}

// openTopic returns the message that opens the topic, whose id is the topic's too.
func (s *service) openTopic(ctx context.Context, post mirror.Post, _ int) (*models.Message, error) {
	topic, err := s.bot.CreateForumTopic(ctx, &bot.CreateForumTopicParams{ChatID: post.Room, Name: post.Text.String()})
	if err != nil {
		return nil, err
	}
	return &models.Message{Chat: models.Chat{ID: chatID(post.Room)}, ID: topic.MessageThreadID}, nil
}

// DeleteTopic falls back to a new name, which takes no right to delete messages.
func (s *service) DeleteTopic(ctx context.Context, room, id string) error {
	topic, _ := strconv.Atoi(id) // only postID writes these
	_, err := s.bot.DeleteForumTopic(ctx, &bot.DeleteForumTopicParams{ChatID: room, MessageThreadID: topic})
	if err == nil || strings.Contains(err.Error(), "TOPIC_ID_INVALID") {
		return nil
	}
	if err = s.classifyChange(err); errors.Is(err, mirror.ErrRefused) {
		_, _ = s.bot.EditForumTopic(ctx, &bot.EditForumTopicParams{ChatID: room, MessageThreadID: topic, Name: api.Elision}) // the refusal is told anyway
	}
	return err
}

func postID(chat models.Chat, message int, isTopic bool) string {
	if isTopic {
		return strconv.Itoa(message)
	}
	return messageID(chat, message)
}

// messageID includes the chat, since each chat numbers its own messages.
func messageID(chat models.Chat, message int) string { return fmt.Sprintf("%d:%d", chat.ID, message) }

func splitMessageID(id string) (room string, message int) {
	room, number, _ := strings.Cut(id, ":")
	message, _ = strconv.Atoi(number) // only messageID writes these
	return room, message
}
