package conformance

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
)

func webhookBringsEachChange(s *scene) {
	other, theirs := s.repo.Open(s.repo.Person)
	delivered := make(chan string, 100)
	tracker := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		id, err := s.host.Delivery(r.Header, body)
		if err != nil {
			return // it greets the webhook that was made with the other token
		}
		_, altered := s.host.Delivery(r.Header, append(body, ' '))
		_, unsigned := s.host.Delivery(http.Header{}, body)
		_, foreign := other.Delivery(r.Header, body)
		assert.NotContains(s, []error{altered, unsigned, foreign}, nil)
		assert.Equal(s, s.hosted.ID(), id)
		// Gitea sends this header too, and names a review after its verdict.
		delivered <- strings.Replace(r.Header.Get("X-GitHub-Event"), "approved", "review", 1)
	}))
	defer tracker.Close()
	for _, hosted := range []forge.Hosted{theirs, s.hosted, s.hosted} {
		require.NoError(s, hosted.Watch(s.Context(), tracker.URL))
	}
	require.Equal(s, 1, s.repo.Webhooks())

	pull := s.propose("feature", files{"a": "a\n"})
	s.repo.Status(pull.Head, "build", "success")
	s.repo.Review(s.repo.Person, pull.Number, forge.Verdict{Verdict: api.Approve})
	for want := map[string]bool{"push": true, "pull_request": true, "status": true, "pull_request_review": true}; len(want) > 0; {
		select {
		case kind := <-delivered:
			delete(want, kind)
		case <-time.After(patience):
			s.Fatalf("not delivered: %v", want)
		}
	}
}
