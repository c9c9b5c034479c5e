// Package github is a stateful double of GitHub, for tests. It serves the REST API under /api/v3 and real git
// repositories on the same loopback address, as an Enterprise server does.
//
// Every request, reply and webhook payload is validated against GitHub's OpenAPI description, and a violation
// fails the test. The description gives shapes only. The behaviour and the words of the refusals follow GitHub's
// documentation and public reports, and were never compared with GitHub itself.
package github

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

const apiPrefix = "/api/v3"

// Server is one GitHub. It starts in milliseconds, so each test has its own.
type Server struct {
	// URL is the address of the site, and API that of its REST API.
	URL, API string

	t       testing.TB
	dir     string
	storage *httptest.Server

	// mu guards all state, and is held while a branch moves, so that git and the API always agree.
	mu       sync.Mutex
	lastID   int64
	accounts []*Account
	repos    []*Repo
	logs     map[string]string
	courier  courier
}

// Start runs a GitHub until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	// Ids beyond 32 bits are usual on GitHub.
	s := &Server{t: t, dir: t.TempDir(), lastID: 1 << 32, logs: map[string]string{}}
	s.installGuard()
	s.courier.ctx, s.courier.stop = context.WithCancel(context.Background())
	site := httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.URL = "http://" + site.Listener.Addr().String()
	s.API = s.URL + apiPrefix
	s.storage = httptest.NewServer(http.HandlerFunc(s.serveLog))
	site.Start()
	t.Cleanup(func() {
		site.Close()
		s.storage.Close()
		s.courier.stop()
		s.courier.busy.Wait()
	})
	return s
}

func (s *Server) serve(w http.ResponseWriter, request *http.Request) {
	if strings.HasPrefix(request.URL.Path, apiPrefix+"/") {
		s.serveAPI(w, request)
	} else {
		s.serveGit(w, request)
	}
}

// lock is used as `defer s.lock()()`.
func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// now has GitHub's precision: two changes in one second have the same time.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
