package github

import (
	"bytes"
	"io"
	"maps"
	"math"
	"net/http"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// cacheBytes has room for some hundreds of open pull requests with their checks.
	cacheBytes = 32 << 20
	// answerOverhead stands for the headers and the key of a kept answer.
	answerOverhead = 2 << 10
	maxAnswer      = 32 << 20
)

// cache makes reads conditional, since GitHub does not charge an answer of 304 to the hourly allowance.
// It always asks: GitHub lets its answers be kept for a minute, and a merge must not go by one that old.
type cache struct {
	next http.RoundTripper
	room int

	mu      sync.Mutex
	answers *simplelru.LRU[string, answer]
	used    int
}

type answer struct {
	header http.Header
	body   []byte
}

func (a answer) size() int { return len(a.body) + answerOverhead }

func newCache(next http.RoundTripper, room int) *cache {
	c := &cache{next: next, room: room}
	c.answers, _ = simplelru.NewLRU(math.MaxInt, func(_ string, a answer) { c.used -= a.size() }) // only a size below 1 fails
	return c
}

func (c *cache) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return c.next.RoundTrip(request)
	}
	key := request.Header.Get("Accept") + " " + request.URL.String()
	c.mu.Lock()
	kept, known := c.answers.Get(key)
	c.mu.Unlock()
	if known {
		request = request.Clone(request.Context())
		request.Header.Set("If-None-Match", kept.header.Get("ETag"))
	}
	response, err := c.next.RoundTrip(request)
	switch {
	case err != nil:
		return nil, err
	case known && response.StatusCode == http.StatusNotModified:
		header := kept.header.Clone()
		maps.Copy(header, response.Header)
		response.StatusCode, response.Status, response.Header = http.StatusOK, "200 OK", header
		_ = response.Body.Close()
	case response.StatusCode == http.StatusOK:
		body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswer))
		if _ = response.Body.Close(); err != nil {
			return nil, err
		}
		kept = answer{response.Header.Clone(), body}
		c.keep(key, kept)
	default:
		return response, nil
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(kept.body)), int64(len(kept.body))
	return response, nil
}

func (c *cache) keep(key string, a answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.answers.Remove(key); a.header.Get("ETag") == "" {
		return
	}
	c.answers.Add(key, a)
	for c.used += a.size(); c.used > c.room; {
		c.answers.RemoveOldest()
	}
}
