//go:build e2e

package merge_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/repository"
)

type delivery struct {
	header http.Header
	body   []byte
}

func webhooksChangeNothingWrongly(t *testing.T, in hosting) {
	var mu sync.Mutex
	var caught []delivery
	catcher := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		caught = append(caught, delivery{r.Header, body})
	}))
	defer catcher.Close()
	g := in.team(t, api.PolicyPatch{}, func(c *server.Config) { c.PublicURL = catcher.URL })
	deliver := func(d delivery) int {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, g.URL()+repository.WebhookPath(g.forge.Kind), bytes.NewReader(d.body))
		request.Header = d.header
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}

	key := g.change(files{"a": "a"})
	// The pass that has opened the pull request may still run, and must not find the approval alone.
	given, give := context.WithCancel(t.Context())
	g.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request, host http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/reviews") {
			<-given.Done()
		}
		host.ServeHTTP(w, r)
	})))
	g.approveAs(g.forge.Person, key)
	g.forge.Review(g.forge.Person, 1, forge.Verdict{Verdict: api.Reject, Comment: "On second thought"})
	give()
	var deliveries []delivery
	g.until("both verdicts are caught", func() bool {
		mu.Lock()
		defer mu.Unlock()
		deliveries = slices.Clone(caught)
		return len(slices.DeleteFunc(slices.Clone(caught), func(d delivery) bool { return !gjson.GetBytes(d.body, "review").IsObject() })) == 2
	})

	require.Equal(t, http.StatusUnauthorized, deliver(delivery{http.Header{}, deliveries[0].body}))
	require.Equal(t, http.StatusUnauthorized, deliver(delivery{deliveries[0].header, append(slices.Clone(deliveries[0].body), ' ')}))
	slices.Reverse(deliveries)
	replay := func() {
		for _, d := range deliveries {
			require.Equal(t, http.StatusNoContent, deliver(d))
		}
	}
	replay()
	g.WaitStatus(key, api.StatusRejected)
	g.forge.Review(g.forge.Person, 1, forge.Verdict{Verdict: api.Reject, Comment: "And one more thing"})
	replay()
	require.Equal(t, "And one more thing", g.WaitEvent(func(e api.Event) bool { return e.Type == api.EventMessage }).Data.Text)
	run := g.take(key)
	head := g.submit(run, g.work.Commit(files{"a": "reworked"})).MR.Head
	replay()
	g.waitReviewStatus(head, forge.Pending)
	task := g.Task(key)
	require.Equal(t, api.StatusInReview, task.Status)
	require.Len(t, task.Reviews, 1)
	require.False(t, g.onMain("a"))
}
