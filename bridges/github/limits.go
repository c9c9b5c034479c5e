package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	sdk "github.com/google/go-github/v93/github"
	"golang.org/x/time/rate"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// GitHub's secondary limits allow 900 points a minute, of which a read takes one and a write five,
// and 80 new things a minute. Each burst and a minute at its rate together stay within these.
const (
	writePoints     = 5
	pointsPerSecond = 12.5
	pointsBurst     = 150
	writesPerSecond = 1
	writesBurst     = 20

	// firstPause is what GitHub asks for when it names no time. It doubles with each refusal in a row.
	firstPause = time.Minute
	maxPause   = time.Hour
)

// limits keeps requests within GitHub's rate limits. Once one is reached it sends nothing until
// the time that GitHub has named, since GitHub may ban an account that goes on asking.
type limits struct {
	next           http.RoundTripper
	points, writes *rate.Limiter

	mu sync.Mutex
	// dated is GitHub's clock at its last answer.
	dated time.Time
	// reached is the last limit, which ends at until by the local clock.
	reached *limitError
	until   time.Time
	pause   time.Duration
}

// newLimits paces only where the limits are known. An Enterprise server has none unless its administrator sets some.
func newLimits(next http.RoundTripper, paced bool) *limits {
	l := &limits{next: next, points: rate.NewLimiter(rate.Inf, 0), writes: rate.NewLimiter(rate.Inf, 0)}
	if paced {
		l.points, l.writes = rate.NewLimiter(pointsPerSecond, pointsBurst), rate.NewLimiter(writesPerSecond, writesBurst)
	}
	return l
}

func (l *limits) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := l.awaitTurn(request.Context(), request.Method); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := l.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if err := l.note(response, isLimited(response)); err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	return response, nil
}

func (l *limits) awaitTurn(ctx context.Context, method string) error {
	if err := l.standing(); err != nil {
		return err
	}
	points := 1
	if method != http.MethodGet {
		if err := l.writes.Wait(ctx); err != nil {
			return err
		}
		points = writePoints
	}
	if err := l.points.WaitN(ctx, points); err != nil {
		return err
	}
	return l.standing()
}

func (l *limits) standing() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().Before(l.until) {
		return l.reached
	}
	return nil
}

// isLimited tells a limit from a lack of rights. Both are 403, and a secondary limit may differ only in its message.
func isLimited(response *http.Response) bool {
	if response.StatusCode != http.StatusForbidden {
		return response.StatusCode == http.StatusTooManyRequests
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status alone is an answer
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response.Header.Get("Retry-After") != "" || response.Header.Get(sdk.HeaderRateRemaining) == "0" ||
		bytes.Contains(bytes.ToLower(body), []byte("rate limit"))
}

// note reads an answer's headers, and returns the limit if it was refused for one.
func (l *limits) note(response *http.Response, refused bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if l.dated, err = http.ParseTime(response.Header.Get("Date")); err != nil {
		l.dated = time.Now()
	}
	var wait time.Duration
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && refused {
		wait = time.Duration(max(seconds, 1)) * time.Second
	}
	// The request that takes the last of the allowance succeeds, and says so.
	reset, err := strconv.ParseInt(response.Header.Get(sdk.HeaderRateReset), 10, 64)
	spent := err == nil && response.Header.Get(sdk.HeaderRateRemaining) == "0"
	if spent {
		wait = max(wait, time.Unix(reset, 0).Sub(l.dated)+time.Second)
	}
	if !refused {
		l.pause = 0
	} else if wait <= 0 {
		l.pause = min(max(2*l.pause, firstPause), maxPause)
		wait = l.pause
	}
	if wait = min(wait, maxPause); wait > 0 && time.Now().Add(wait).After(l.until) {
		l.until, l.reached = time.Now().Add(wait), &limitError{hourly: spent, until: l.dated.Add(wait)}
	}
	if refused {
		return l.reached
	}
	return nil
}

// date is GitHub's time at its last answer. Its time stamps are compared with this, as the local clock may differ.
func (l *limits) date() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.dated
}

// limitError is a forge.ErrRateLimited that says until when.
type limitError struct {
	hourly bool
	until  time.Time
}

func (e *limitError) says() words.Phrase {
	until := e.until.Add(time.Minute - 1).UTC().Format("15:04 UTC")
	if e.hourly {
		return words.New("github.allowance_spent", "until", until)
	}
	return words.New("github.slow_down", "until", until)
}

func (e *limitError) Error() string        { return e.says().String() }
func (e *limitError) Wording() api.Wording { return e.says().Wording() }
func (e *limitError) Is(target error) bool { return target == forge.ErrRateLimited }
