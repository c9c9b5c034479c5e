package github

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// fetch makes one GET over the network, and follows no redirect.
func fetch(t *testing.T, address, token, etag string) (*http.Response, gjson.Result) {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, address, nil)
	require.NoError(t, err)
	request.Header.Set("If-None-Match", etag)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response, gjson.Result{Type: gjson.JSON, Raw: string(body)}
}

func TestAnUnchangedReplyCostsNothing(t *testing.T) {
	t.Parallel()
	r := Start(t).Repo(false)
	first, _ := fetch(t, r.address(), r.Bot.Token, "")
	second, _ := fetch(t, r.address(), r.Bot.Token, first.Header.Get("ETag"))
	require.Equal(t, http.StatusNotModified, second.StatusCode)
	require.Equal(t, "4999", second.Header.Get("X-RateLimit-Remaining"))
	require.Equal(t, 1, r.Bot.Used())

	r.Configure(func(s *Settings) { s.Archived = true })
	_, repo := fetch(t, r.address(), r.Bot.Token, first.Header.Get("ETag"))
	require.True(t, repo.Get("archived").Bool())
	require.Equal(t, 2, r.Bot.Used())
}

func TestBothRateLimits(t *testing.T) {
	t.Parallel()
	s := Start(t)
	bot := s.Account("bot")
	user := func(header string) []any {
		response, _ := fetch(t, s.API+"/user", bot.Token, "")
		return []any{response.StatusCode, response.Header.Get(header)}
	}
	bot.SetAllowance(1, time.Now().Add(time.Hour))
	require.Equal(t, []any{200, "0"}, user("X-RateLimit-Remaining"))
	require.Equal(t, []any{403, "0"}, user("X-RateLimit-Remaining"))
	_, limits := bot.Call("GET", "/rate_limit", nil)
	require.EqualValues(t, HourlyLimit, limits.Get("resources.core.used").Int())
	bot.SetAllowance(0, time.Now())
	require.Equal(t, []any{200, "4999"}, user("X-RateLimit-Remaining"))

	bot.Throttle(Throttle{Requests: 1, Status: 429, RetryAfter: 7})
	require.Equal(t, []any{429, "7"}, user("Retry-After"))
	bot.Throttle(Throttle{Requests: 1})
	require.Equal(t, []any{403, ""}, user("Retry-After"))
	require.Equal(t, []any{200, "repo"}, user("X-OAuth-Scopes"))
}

func TestARenamedRepositoryRedirects(t *testing.T) {
	t.Parallel()
	r := Start(t).Repo(false)
	old := r.address()
	r.Rename("site")
	moved, _ := fetch(t, old, r.Bot.Token, "")
	require.Equal(t, http.StatusMovedPermanently, moved.StatusCode)
	_, repo := fetch(t, moved.Header.Get("Location"), r.Bot.Token, "")
	require.Equal(t, "person/site", repo.Get("full_name").Str)
}

func TestAFaultCanHideAWriteThatWasMade(t *testing.T) {
	w := newWorld(t)
	w.Bot.Fail(Fault{Operation: "pulls/merge", Status: 502, Done: true})
	w.ask(502, "PUT", "/pulls/1/merge", object{})
	require.True(t, w.Pull(1).Merged)
	w.ask(405, "PUT", "/pulls/1/merge", object{})
}
