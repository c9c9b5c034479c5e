// Package mattermost is a stateful stand-in for a Mattermost server, as one bot account sees it.
//
// It follows the published description of API version 4 and its WebSocket. Where that is silent, it follows
// the server's published source: what "since" returns of edits and deletions, where "before" cuts, pending post ids, and mentions.
// It shares no code with the bridge or with Mattermost's client.
package mattermost

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Token is the bot's.
const Token = "double0secret0token0000000"

const patience = 90 * time.Second

// Server is a running double.
type Server struct {
	URL string
	Bot User

	t  testing.TB
	mu sync.Mutex
	// changed is closed and replaced at every change.
	changed  chan struct{}
	clock    int64
	skipped  time.Duration
	ids      int
	users    map[string]User
	channels map[string]*Channel
	posts    []*Post
	files    map[string]*File
	sockets  map[*socket]bool
	fault    func(*http.Request) *Failure
	limit    rateLimit
	breaches []string
}

// Failure is an answer that a test puts in the place of the server's. Without an ID it is a proxy's page.
type Failure struct {
	Status int
	ID     string
	// Late lets the request take effect first, as when only the answer is lost.
	Late bool
}

// New starts a server that has the bot "board", in no channel yet.
func New(t testing.TB) *Server {
	s := &Server{t: t, changed: make(chan struct{}), users: map[string]User{}, channels: map[string]*Channel{},
		files: map[string]*File{}, sockets: map[*socket]bool{}}
	s.Bot = s.AddUser(User{Username: "board", IsBot: true})
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v4/websocket", s.serveSocket)
	for pattern, handle := range s.routes() {
		mux.HandleFunc(pattern, s.serve(handle))
	}
	server := httptest.NewServer(mux)
	s.URL = server.URL
	t.Cleanup(func() {
		s.DropSockets()
		server.Close()
	})
	return s
}

// Fail lets fault answer any request, or none if it is nil.
func (s *Server) Fail(fault func(*http.Request) *Failure) { s.change(func() { s.fault = fault }) }

// Skip moves the server's clock on.
func (s *Server) Skip(d time.Duration) { s.change(func() { s.skipped += d }) }

// Breaches lists the requests that no correct client makes.
func (s *Server) Breaches() (all []string) {
	s.change(func() { all = slices.Clone(s.breaches) })
	return all
}

// answer is a status with a body, which is JSON unless it is bytes.
type answer struct {
	status int
	body   any
}

func refusal(status int, id string) answer {
	return answer{status, map[string]any{"id": id, "message": http.StatusText(status), "request_id": "", "status_code": status}}
}

func (s *Server) breach(id string, r *http.Request) answer {
	s.breaches = append(s.breaches, fmt.Sprint(r.Method, " ", r.URL, ": ", id))
	return refusal(http.StatusBadRequest, id)
}

func (s *Server) serve(handle func(*http.Request) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// The body is read before the lock is taken, so a slow client holds up nobody.
		body, err := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); err == nil {
			s.respond(w, r, handle)
		}
	}
}

// respond returns false if handle has nothing to say, and the request goes on.
func (s *Server) respond(w http.ResponseWriter, r *http.Request, handle func(*http.Request) answer) (answered bool) {
	var a answer
	var body []byte
	s.change(func() {
		w.Header().Set("Date", time.Now().Add(s.skipped).UTC().Format(http.TimeFormat))
		a = s.admit(w.Header(), r, handle)
		var raw bool
		if body, raw = a.body.([]byte); !raw && a.status != 0 {
			w.Header().Set("Content-Type", "application/json")
			body, _ = json.Marshal(a.body) // plain data always marshals
		}
	})
	if a.status != 0 {
		w.WriteHeader(a.status)
		_, _ = w.Write(body) // the client may have left
	}
	return a.status != 0
}

func (s *Server) admit(header http.Header, r *http.Request, handle func(*http.Request) answer) answer {
	if s.fault != nil {
		if failure := s.fault(r); failure != nil {
			if failure.Late {
				handle(r)
			}
			if failure.ID == "" {
				return answer{failure.Status, []byte("<html>" + http.StatusText(failure.Status) + "</html>")}
			}
			return refusal(failure.Status, failure.ID)
		}
	}
	if !s.limit.allows(header) {
		return answer{http.StatusTooManyRequests, []byte("limit exceeded\n")}
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); !strings.EqualFold(scheme, "Bearer") || token != Token {
		return refusal(http.StatusUnauthorized, "api.context.session_expired.app_error")
	}
	return handle(r)
}

func (s *Server) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	close(s.changed)
	s.changed = make(chan struct{})
}

// await fails the test unless done, which runs under the lock, comes true.
func (s *Server) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.After(patience); ; {
		s.mu.Lock()
		ok, changed := done(), s.changed
		s.mu.Unlock()
		if ok {
			return
		}
		select {
		case <-changed:
		case <-deadline:
			for _, post := range s.Posts() {
				s.t.Logf("the bot posted %q", post.Message)
			}
			s.t.Fatalf("Mattermost waited in vain for %s", what)
		}
	}
}

// now is in milliseconds, and never the same twice.
func (s *Server) now() int64 {
	s.clock = max(s.clock+1, time.Now().Add(s.skipped).UnixMilli())
	return s.clock
}

// newID has 26 letters and digits, in no order.
func (s *Server) newID() string {
	s.ids++
	return fmt.Sprintf("%.13x", sha256.Sum256(fmt.Append(nil, s.ids)))
}
