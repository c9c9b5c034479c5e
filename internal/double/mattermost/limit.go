package mattermost

import (
	"net/http"
	"strconv"
	"time"
)

// rateLimit allows a number of requests in each window, which stands for a second.
type rateLimit struct {
	requests, used int
	window         time.Duration
	since          time.Time
}

// LimitRate turns on the limit, which a real server leaves off unless told.
func (s *Server) LimitRate(requests int, second time.Duration) {
	s.change(func() { s.limit = rateLimit{requests: requests, window: second} })
}

func (l *rateLimit) allows(header http.Header) bool {
	if l.window == 0 {
		return true
	}
	if time.Since(l.since) >= l.window {
		l.since, l.used = time.Now(), 0
	}
	l.used++
	header.Set("X-Ratelimit-Limit", strconv.Itoa(l.requests))
	header.Set("X-Ratelimit-Remaining", strconv.Itoa(max(l.requests-l.used, 0)))
	header.Set("X-Ratelimit-Reset", "1")
	return l.used <= l.requests
}
