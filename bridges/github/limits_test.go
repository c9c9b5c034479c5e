package github

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/google/go-github/v93/github"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/forge"
)

// answering is a GitHub in memory, so that a test can let hours pass.
type answering http.HandlerFunc

func (f answering) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	f(recorder, r)
	response := recorder.Result()
	response.Request = r
	return response, nil
}

func inMemory(t *testing.T, answer answering) *host {
	h, err := New(Config{Token: "s3cret"})
	require.NoError(t, err)
	SetTransport(h, answer)
	return h.(*host)
}

func TestNothingIsSentWhileALimitLasts(t *testing.T) {
	// GitHub's clock is far from the local one.
	date := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	spent := map[string]string{sdk.HeaderRateRemaining: "0", sdk.HeaderRateReset: strconv.FormatInt(date.Add(20*time.Minute).Unix(), 10)}
	for name, c := range map[string]struct {
		status  int
		header  map[string]string
		message string
		pauses  []time.Duration
		says    string
	}{
		"the allowance is spent":    {403, spent, "", []time.Duration{20*time.Minute + time.Second}, "hourly rate limit, so the tracker sends no requests until 12:21 UTC"},
		"its last request is taken": {200, spent, "", []time.Duration{20*time.Minute + time.Second}, "hourly rate limit"},
		"a time is named":           {403, map[string]string{"Retry-After": "90"}, "", []time.Duration{90 * time.Second, 90 * time.Second}, "secondary rate limit"},
		"only the message tells":    {403, nil, "You have exceeded a secondary rate limit.", []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute}, "secondary rate limit"},
		"only the status tells":     {429, nil, "", []time.Duration{time.Minute}, "until 12:01 UTC"},
		"it is a matter of rights":  {403, nil, "Resource not accessible", nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				sent := 0
				h := inMemory(t, func(w http.ResponseWriter, _ *http.Request) {
					sent++
					w.Header().Set("Date", date.Format(http.TimeFormat))
					for name, value := range c.header {
						w.Header().Set(name, value)
					}
					w.WriteHeader(c.status)
					_, _ = io.WriteString(w, `{"message": "`+c.message+`"}`)
				})
				for i, pause := range c.pauses {
					_, err := h.Account(t.Context())
					require.Equal(t, c.status == http.StatusOK, err == nil)
					time.Sleep(pause - time.Millisecond)
					_, err = h.Account(t.Context())
					require.ErrorIs(t, err, forge.ErrRateLimited)
					require.ErrorContains(t, err, c.says)
					require.Equal(t, i+1, sent)
					time.Sleep(time.Millisecond)
				}
				if _, err := h.Account(t.Context()); c.pauses == nil {
					require.EqualError(t, err, "github: "+c.message)
				}
				require.Equal(t, len(c.pauses)+1, sent)
			})
		})
	}
}

func TestNoBurstPassesTheSecondaryLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for method, most := range map[string]int{http.MethodGet: 900, http.MethodPost: 80} {
			sent, start := 0, time.Now()
			h := inMemory(t, func(http.ResponseWriter, *http.Request) {
				if time.Since(start) < time.Minute {
					sent++
				}
			})
			for time.Since(start) < time.Minute {
				_, err := h.limits.RoundTrip(httptest.NewRequest(method, "/", nil))
				require.NoError(t, err)
			}
			require.LessOrEqual(t, sent, most)
			require.Greater(t, sent, most*9/10)
		}
	})
}

func TestTheCacheAlwaysAsksAndKeepsToItsRoom(t *testing.T) {
	version, conditional := "1", 0
	c := newCache(answering(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", version)
		w.Header().Set("Cache-Control", "private, max-age=60")
		if r.Header.Get("If-None-Match") == version {
			conditional++
			w.WriteHeader(http.StatusNotModified)
		}
		_, _ = io.WriteString(w, strings.Repeat(version, 1000))
	}), 2*(1000+answerOverhead))
	get := func(path string, wantConditional int) {
		t.Helper()
		response, err := c.RoundTrip(httptest.NewRequest(http.MethodGet, path, nil))
		require.NoError(t, err)
		body, _ := io.ReadAll(response.Body)
		require.Equal(t, []any{http.StatusOK, strings.Repeat(version, 1000), wantConditional}, []any{response.StatusCode, string(body), conditional})
		require.LessOrEqual(t, c.used, c.room)
	}
	get("/a", 0)
	get("/a", 1)
	version = "2"
	get("/a", 1)
	get("/b", 1)
	get("/a", 2)
	get("/c", 2)
	get("/a", 3)
	get("/b", 3)
}
