package transport

import (
	"maps"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// rates holds a token bucket for each key that was used lately.
type rates struct {
	refill rate.Limit
	burst  int
	what   words.Phrase

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	swept   time.Time
}

// newRates allows burst at once and perSecond from then on. Zero lifts the limit.
func newRates(what words.Phrase, perSecond float64, burst int) *rates {
	return &rates{refill: rate.Limit(perSecond), burst: max(burst, 1), what: what, buckets: map[string]*rate.Limiter{}}
}

// spend takes one token, or says when there will be one.
func (r *rates) spend(key string) error {
	if r.refill == 0 {
		return nil
	}
	now := time.Now()
	bucket := r.bucket(key, now)
	if bucket.AllowN(now, 1) {
		return nil
	}
	seconds := int(math.Ceil((1 - bucket.TokensAt(now)) / float64(r.refill)))
	return rateLimited(max(seconds, 1), r.what)
}

// forgive refills a key's bucket.
func (r *rates) forgive(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.buckets, key)
}

func (r *rates) bucket(key string, now time.Time) *rate.Limiter {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.swept) > time.Minute {
		r.swept = now
		// A full bucket is the same as none.
		maps.DeleteFunc(r.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(r.burst) })
	}
	bucket := r.buckets[key]
	if bucket == nil {
		bucket = rate.NewLimiter(r.refill, r.burst)
		r.buckets[key] = bucket
	}
	return bucket
}

// quota caps how many of something are open at once, for each member and in all.
type quota struct {
	each, all int
	what      words.Phrase

	mu    sync.Mutex
	open  map[string]int
	total int
}

func newQuota(what words.Phrase, each, all int) *quota {
	return &quota{each: each, all: all, what: what, open: map[string]int{}}
}

// acquire must be followed by release unless it fails.
func (q *quota) acquire(member string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open[member] >= q.each || q.total >= q.all {
		return rateLimited(1, q.what)
	}
	q.open[member]++
	q.total++
	return nil
}

func (q *quota) release(member string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.total--
	if q.open[member]--; q.open[member] == 0 {
		delete(q.open, member)
	}
}

func (q *quota) inUse() float64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return float64(q.total)
}

func rateLimited(seconds int, limit words.Phrase) error {
	problem := words.Refuse(api.CodeRateLimited, "limit.reached", "limit", limit, "count", seconds)
	problem.RetryAfter = seconds
	return problem
}
