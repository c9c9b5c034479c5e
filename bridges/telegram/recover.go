package telegram

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/bridges/internal/mirror"
)

// The Bot API takes no key with a post and shows no history, but it returns the message that a new one replies to.
// So a post whose answer was lost is sought by replying to the ids that it may have got. A reply to nothing is refused,
// and any other is silent and deleted at once.
const (
	probeText = "…"
	// A search ends after so many ids that hold nothing, or so many that hold something else.
	mostEmpty, mostRead = 15, 5
	// lateSeconds is how long Telegram is given to act on a post that it has not answered, before the search is made once more.
	lateSeconds = 10
)

// mark says what a post holds, and that its id is above after.
type mark struct {
	after, topic int
	digest       string
	// file tells apart the files that have one digest.
	file uint32
}

func readMark(text string) (m mark) {
	_, _ = fmt.Sscan(text, &m.after, &m.topic, &m.digest, &m.file) // only NewMark writes these
	return m
}

// missing is a post that was not found, and may yet arrive.
type missing struct {
	mark
	since time.Time
}

// search is how far the bridge has looked for a post.
type search struct {
	mark            string
	at, empty, read int
	repeated        bool
	// probe is a reply that is still to be deleted.
	probe string
}

func (s *service) NewMark(_ context.Context, post mirror.Post) (string, error) {
	topic, _ := strconv.Atoi(post.Topic) // no topic is 0
	var file uint32
	if post.File != nil {
		file = crc32.ChecksumIEEE(post.File.Content)
	}
	return fmt.Sprintf("%d %d %s %d", s.newest(chatID(post.Room)), topic, digestOfPost(post), file), nil
}

func (s *service) Bears(_ context.Context, id, text string) (bool, error) {
	room, message := splitMessageID(id)
	seen, known := s.recall(chatID(room), message)
	return known && s.isPost(seen, chatID(room), readMark(text)), nil
}

// isPost is false for a file that may as well be an earlier one which has come late, since a repeat is better than a loss.
func (s *service) isPost(seen sighting, chat int64, m mark) bool {
	late := s.missing.Load()
	if late != nil && late.file != m.file && matches(late.digest, seen.digest) && time.Since(late.since) < mirror.TransferTime {
		return false
	}
	return seen.chat == chat && seen.id > m.after && matches(m.digest, seen.digest)
}

func chatID(room string) int64 {
	id, _ := strconv.ParseInt(room, 10, 64) // no room is 0
	return id
}

// Recover posts at most one reply in a call, and then asks for another turn, so that the room's pace is kept.
func (s *service) Recover(ctx context.Context, room, text string) (string, error) {
	m := readMark(text)
	if m.after == 0 {
		return "", nil
	}
	me, err := s.introduce(ctx)
	if err != nil {
		return "", err
	}
	chat := models.Chat{ID: chatID(room)}
	if s.searches[room] == nil || s.searches[room].mark != text {
		s.searches[room] = &search{mark: text, at: m.after + 1}
	}
	found, err := s.seek(ctx, chat.ID, m, s.searches[room], me.ID)
	if _, moved := errors.AsType[*mirror.MovedError](err); err != nil && !moved && !errors.Is(err, mirror.ErrTopicGone) {
		return "", err
	}
	if delete(s.searches, room); found == 0 {
		if m.file != 0 {
			s.missing.Store(&missing{m, time.Now()})
		}
		return "", nil
	}
	s.advance(&models.Message{Chat: chat, ID: found}, 0)
	return postID(chat, found, strings.HasPrefix(m.digest, topicDigest)), nil
}

func (s *service) seek(ctx context.Context, chat int64, m mark, so *search, me int64) (found int, err error) {
	for replied := false; ; {
		if so.probe != "" {
			if err := s.Delete(ctx, so.probe); err != nil && !errors.Is(err, mirror.ErrRefused) {
				return 0, err
			}
			so.probe = ""
		}
		seen, known := s.recall(chat, so.at)
		switch {
		case known && s.isPost(seen, chat, m):
			return so.at, nil
		case replied:
			return 0, &mirror.BusyError{}
		case known:
			so.at++
			continue
		case so.empty == mostEmpty && !so.repeated:
			so.at, so.empty, so.repeated = m.after+1, 0, true
			return 0, &mirror.BusyError{Wait: lateSeconds * s.second}
		case so.empty == mostEmpty || so.read == mostRead:
			return 0, nil
		}
		probe, err := s.bot.SendMessage(ctx, &bot.SendMessageParams{ChatID: chat, MessageThreadID: m.topic, Text: probeText,
			DisableNotification: true, ReplyParameters: &models.ReplyParameters{MessageID: so.at}})
		switch err = s.classify(err); {
		case errors.Is(err, mirror.ErrRefused):
			so.at, so.empty = so.at+1, so.empty+1
			continue
		case err != nil:
			return 0, err
		}
		so.probe, so.read, replied = messageID(probe.Chat, probe.ID), so.read+1, true
		s.sent(probe, 0)
		s.remember(sighting{chat: chat, id: so.at}) // the reply does not show a message of another topic
		s.see(probe.ReplyToMessage, me)
	}
}

func (s *service) sent(m *models.Message, after int) {
	s.advance(m, after)
	s.remember(sighting{chat: m.Chat.ID, id: m.ID, digest: digestOfMessage(m)})
}

// see spares a search the reply to a message. A post that somebody has answered is then found with none.
func (s *service) see(m *models.Message, me int64) {
	if m == nil || m.Date == 0 { // a press on an old message shows only its id
		return
	}
	seen := sighting{chat: m.Chat.ID, id: m.ID}
	if m.From != nil && m.From.ID == me {
		seen.digest = digestOfMessage(m)
	}
	s.remember(seen)
}

// seeUpdate follows the count of every chat but a foreign supergroup, which would displace the room's.
func (s *service) seeUpdate(in update, room string, me int64) {
	if query := in.CallbackQuery; query != nil && query.Message != nil {
		s.see(&query.Message.Message, me)
	}
	m := in.Message
	if m == nil {
		return
	}
	if s.see(&m.Message, me); m.replied != nil {
		s.see(&m.replied.Message, me)
	}
	if counter(m.Chat.ID) == 0 || room == "" || chatID(room) == m.Chat.ID {
		s.advance(&m.Message, 0)
	}
}
