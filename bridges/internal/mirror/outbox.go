package mirror

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

// The bot's replies wait in one line for each chat. They are saved in the tracker until they are out, since the
// service will not offer their updates again.

const (
	// keyReply is followed by a reply's id.
	keyReply = "reply."
	// replyTime is how long a reply may wait, and mostReplies how many may in one chat.
	// What a reply reports is already stored, so it may be given up.
	replyTime, mostReplies = time.Hour, 100
	// replyBytes is the share of the saved state that they may take together. One that does not fit waits only in memory.
	replyBytes = 64 << 10
)

type queuedReply struct {
	ID    string    `json:"id"`
	Since time.Time `json:"since"`
	// Head is where the log ended when a reply that quotes the board was worded.
	Head int64 `json:"head,omitempty"`
	// Sent counts its messages that are out.
	Sent int `json:"sent,omitempty"`
	// Over, unless empty, is a post of the bot's whose text it replaces.
	Over string `json:"over,omitempty"`
	// While, unless empty, is a key of the state without which the reply is no longer true.
	While string `json:"while,omitempty"`

	Chat      string              `json:"chat"`
	Topic     string              `json:"topic,omitempty"`
	ReplyTo   string              `json:"reply_to,omitempty"`
	PrivateTo string              `json:"private_to,omitempty"`
	Text      richtext.Text       `json:"text"`
	Buttons   []Button            `json:"buttons,omitempty"`
	Files     []api.File          `json:"files,omitempty"`
	Silent    bool                `json:"silent,omitempty"`
	About     []api.BridgeMessage `json:"about,omitempty"`
	Listed    []api.BridgeMessage `json:"listed,omitempty"`

	// name tells it from the other replies to its update.
	name string
}

func (r queuedReply) key() string { return keyReply + r.ID }

func (r queuedReply) card() card {
	c := card{text: r.Text, buttons: r.Buttons, files: r.Files, silent: r.Silent, about: r.About, listed: r.Listed, replyTo: r.ReplyTo, topic: r.Topic}
	if r.PrivateTo != "" {
		c.privateRoom, c.privateTo = r.Chat, r.PrivateTo
	}
	return c
}

func (r queuedReply) quotesBoard() bool {
	return len(r.About) > 0 || len(r.Listed) > 0 || taskKey.MatchString(r.Text.String())
}

// saveReply also notes that the reply has been queued.
func (s *session) saveReply(ctx context.Context, r queuedReply) error {
	value, err := json.Marshal(r)
	if err != nil {
		return err
	}
	queued := api.BridgeMessage{ID: memoQueued + r.ID, Subject: subjectMemo + "yes"}
	if _, size := savedUnder[queuedReply](s, keyReply); size+len(value) <= replyBytes {
		if err := s.save(ctx, map[string]string{r.key(): string(value)}, queued); api.CodeOf(err) != api.CodeTooLarge {
			return err
		}
	}
	s.Logger.Warn("there is no room to save a reply, so a restart would lose it")
	return s.save(ctx, nil, queued)
}

// replyProgress removes a saved reply in the same write that records its last message.
func (s *session) replyProgress(r queuedReply) progress {
	return func(sent, total int) map[string]string {
		r.Sent = sent
		if value, err := json.Marshal(r); err == nil && sent < total && s.saved(r.key()) != "" {
			return map[string]string{r.key(): string(value)}
		}
		return without(r.key(), nil)
	}
}

func (s *session) resumeReplies(ctx context.Context) {
	waiting, _ := savedUnder[queuedReply](s, keyReply)
	slices.SortFunc(waiting, func(a, b queuedReply) int { return a.Since.Compare(b.Since) })
	for _, r := range waiting {
		s.lineUp(ctx, r)
	}
}

// replyLine is the replies that wait in one chat. last is closed once the last of them is out or given up.
type replyLine struct {
	length int
	last   chan struct{}
}

func (s *session) lineIsFull(chat string) (full bool) {
	s.locked(func() { full = s.lines[chat].length >= mostReplies })
	return full
}

// lineUp sends a reply in the background, and reports whether none is ahead of it.
func (s *session) lineUp(ctx context.Context, r queuedReply) (done chan struct{}, first bool) {
	var ahead replyLine
	done = make(chan struct{})
	s.locked(func() {
		ahead = s.lines[r.Chat]
		s.lines[r.Chat] = replyLine{ahead.length + 1, done}
	})
	s.background.Go(func() error {
		defer s.locked(func() {
			rest := s.lines[r.Chat]
			rest.length--
			if s.lines[r.Chat] = rest; rest.length == 0 {
				delete(s.lines, r.Chat)
			}
			close(done)
		})
		if ahead.length > 0 {
			<-ahead.last
		}
		return s.sendReply(ctx, r)
	})
	return done, ahead.length == 0
}

// savedUnder returns the values of the state whose keys have a prefix, and how much of it they take.
func savedUnder[T any](s *session, prefix string) (values []T, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, value := range s.state {
		var v T
		if strings.HasPrefix(key, prefix) && json.Unmarshal([]byte(value), &v) == nil {
			values, size = append(values, v), size+len(key)+len(value)
		}
	}
	return values, size
}
