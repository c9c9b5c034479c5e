package telegram

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"

	"uix.su/teamboard/bridges/internal/mirror"
)

// classify turns an error of the Bot API into one of mirror's. It keeps only the
// text of the original, without its secrets, since addresses contain the token.
func (s *service) classify(err error) error {
	if err == nil {
		return nil
	}
	if busy, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		return &mirror.BusyError{Wait: time.Duration(max(busy.RetryAfter, 1)) * s.second}
	}
	if moved, ok := errors.AsType[*bot.MigrateError](err); ok {
		return &mirror.MovedError{Room: strconv.Itoa(moved.MigrateToChatID)}
	}
	text := s.hide.Replace(err.Error())
	if kind := kindOf(err, strings.ToLower(err.Error())); kind != nil {
		return fmt.Errorf("%w: %s", kind, text)
	}
	return errors.New(text)
}

// kindOf reads descriptions, because Telegram gives one status to faults of the message, the topic and the chat.
func kindOf(err error, description string) error {
	has := func(words string) bool { return strings.Contains(description, words) }
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return context.DeadlineExceeded
	// A token that has not even the form of one gets a 404.
	case errors.Is(err, bot.ErrorUnauthorized), errors.Is(err, bot.ErrorNotFound) && !has("method"):
		return mirror.ErrUnauthorized
	case errors.Is(err, bot.ErrorConflict):
		return mirror.ErrOtherPoller
	case errors.Is(err, bot.ErrorForbidden), has("chat not found"), has("rights to send text"), has("no rights to send"), has("chat_write_forbidden"):
		return mirror.ErrCannotPost
	case has("message thread not found"), has("topic_closed"), has("topic_deleted"):
		return mirror.ErrTopicGone
	case errors.Is(err, bot.ErrorBadRequest), has("request entity too large"):
		return mirror.ErrRefused
	}
	return nil
}

// isRefusal reports an answer which says that Telegram has done nothing.
func isRefusal(err error) bool {
	_, busy := errors.AsType[*bot.TooManyRequestsError](err)
	_, moved := errors.AsType[*bot.MigrateError](err)
	return busy || moved || kindOf(err, strings.ToLower(err.Error())) != nil && !errors.Is(err, context.DeadlineExceeded)
}
