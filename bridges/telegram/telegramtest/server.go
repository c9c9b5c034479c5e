// Package telegramtest is a stateful double of the Telegram Bot API on loopback.
// It enforces the limits that Telegram documents: length, markup, button data,
// rate and offsets. It was written from that documentation, not from traffic.
package telegramtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
)

// The bot that the double serves.
const (
	Token   = "7000:double-secret-token"
	BotName = "board_bot"
	botID   = 7000
)

const patience = 90 * time.Second

// Server is the double. Its exported methods are what people do in Telegram, and what tests observe.
type Server struct {
	URL string

	t testing.TB
	// second is how long one of Telegram's seconds lasts, for rates and retry_after.
	second time.Duration

	mu      sync.Mutex
	changed chan struct{}
	chats   map[int64]*chat
	posts   []*Post
	updates []models.Update
	serial  int
	// numbered is the id of the newest message outside supergroups.
	numbered int
	poller   int
	files    map[string][]byte
	toasts   map[string]string
	fault    func(Request) *Failure
	privacy  bool
	calmAt   time.Time
	breaches []string
}

type chat struct {
	models.Chat
	movedTo int64
	// numbered is the id of a supergroup's newest message.
	numbered int
	messages map[int]*models.Message
	topics   map[int]string
	sent     []time.Time
}

// Request is one call by the bot.
type Request struct {
	Method string
	*http.Request
}

// Failure is a refusal by the Bot API.
type Failure struct {
	Code        int
	Description string
	RetryAfter  int
	MigrateTo   int64
	// Late lets the call take effect first, as when only its answer is lost.
	Late bool
}

// New starts a double whose seconds last as long as second.
func New(t testing.TB, second time.Duration) *Server {
	s := &Server{t: t, second: second, changed: make(chan struct{}), serial: 100, numbered: 100,
		chats: map[int64]*chat{}, files: map[string][]byte{}, toasts: map[string]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{bot}/{method}", s.serve)
	mux.HandleFunc("GET /file/bot"+Token+"/{path}", s.download)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Fail lets fault refuse calls before the double judges them. fault must not call the double.
func (s *Server) Fail(fault func(Request) *Failure) { s.change(func() { s.fault = fault }) }

// SetPrivacy turns the bot's privacy mode on or off.
func (s *Server) SetPrivacy(on bool) { s.change(func() { s.privacy = on }) }

// Breaches lists the documented limits that the bot has broken.
func (s *Server) Breaches() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.breaches)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	result, failure := s.answer(Request{r.PathValue("method"), r})
	body := map[string]any{"ok": true, "result": result}
	if failure != nil {
		w.WriteHeader(failure.Code)
		body = map[string]any{"ok": false, "error_code": failure.Code, "description": failure.Description,
			"parameters": map[string]any{"retry_after": failure.RetryAfter, "migrate_to_chat_id": failure.MigrateTo}}
	}
	_ = json.NewEncoder(w).Encode(body) // the bot may have hung up
}

func (s *Server) answer(r Request) (result json.RawMessage, failure *Failure) {
	if r.PathValue("bot") != "bot"+Token {
		return nil, &Failure{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	}
	_ = r.ParseMultipartForm(64 << 20) // other encodings are parsed too, and reported as an error
	if r.Method == "getUpdates" {
		return s.getUpdates(r)
	}
	s.change(func() {
		var value any
		if value, failure = s.call(r); failure == nil {
			result = encode(value)
		} else if failure.RetryAfter > 0 {
			s.calmAt = time.Now().Add(time.Duration(failure.RetryAfter) * s.second)
		}
	})
	return result, failure
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	content, ok := s.files[r.PathValue("path")]
	s.mu.Unlock()
	if !ok {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(content)
}

// change runs f under the lock, and wakes whoever waits.
func (s *Server) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	close(s.changed)
	s.changed = make(chan struct{})
}

// wait blocks until done, which runs under the lock, or stop.
func (s *Server) wait(stop <-chan struct{}, timeout time.Duration, done func() bool) bool {
	deadline := time.After(timeout)
	for {
		s.mu.Lock()
		ok, changed := done(), s.changed
		s.mu.Unlock()
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-stop:
			return false
		case <-deadline:
			return false
		}
	}
}

func (s *Server) next() int {
	s.serial++
	return s.serial
}

// nextMessage numbers as Telegram does: each supergroup by itself, and all other chats of the bot together.
func (s *Server) nextMessage(c *chat) int {
	newest := &s.numbered
	if c.Type == models.ChatTypeSupergroup {
		newest = &c.numbered
	}
	*newest++
	return *newest
}

func (s *Server) breach(code int, format string, args ...any) *Failure {
	description := fmt.Sprintf(format, args...)
	s.breaches = append(s.breaches, description)
	return &Failure{Code: code, Description: description}
}

func badRequest(description string) *Failure {
	return &Failure{Code: http.StatusBadRequest, Description: "Bad Request: " + description}
}

func encode(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
