package github

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryKindOfWebhookIsSignedAndDelivered(t *testing.T) {
	w := newWorld(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		signature := hmac.New(sha256.New, []byte("secret"))
		_, _ = io.Copy(signature, request.Body)
		if request.Header.Get("X-Hub-Signature-256") != "sha256="+hex.EncodeToString(signature.Sum(nil)) {
			reply.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer receiver.Close()
	settings := object{"config": object{"url": receiver.URL, "secret": "secret", "content_type": "json"}, "events": []string{"*"}}
	hook := "/hooks/" + w.ask(201, "POST", "/hooks", settings).Get("id").Raw
	w.ask(422, "POST", "/hooks", settings)
	require.Equal(t, "********", w.get("/hooks").Get("0.config.secret").Str)

	head := w.push("task/1", "b.txt", "b\n")
	w.work.Push("second")
	w.Status(head, "ci", "success")
	w.Finish(w.Check(head, Check{Name: "test", State: "queued"}), "success", "")
	issue, pull := w.OpenIssue(w.Person, "Broken", ""), w.OpenPull(w.Bot, "second", "main", "Second")
	for _, number := range []int64{issue, pull} {
		w.Label(w.Person, number, "agent")
		w.Comment(w.Person, number, "Hello")
		w.EditIssue(number, IssueEdit{Title: "Renamed", State: "closed"})
		w.EditIssue(number, IssueEdit{State: "open"})
		w.Unlabel(w.Person, number, "agent")
	}
	w.Dismiss(1, w.Review(w.Person, 1, Review{Event: "APPROVE"}))
	w.Merge(1, "merge")
	w.work.Git("push", w.URL, ":task/1")

	names := each(w.server.Deliveries(), func(d Delivery) string {
		require.Equal(t, http.StatusOK, d.Status, d.Event)
		return strings.TrimSuffix(strings.ReplaceAll(d.Event, "_", "-")+"-"+d.Action, "-")
	})
	require.ElementsMatch(t, webhooks, slices.Compact(slices.Sorted(slices.Values(names))))

	ping := func() int {
		w.ask(204, "POST", hook+"/pings", nil)
		all := w.server.Deliveries()
		return all[len(all)-1].Status
	}
	w.ask(200, "PATCH", hook, object{"config": object{"url": receiver.URL}})
	require.Equal(t, http.StatusUnauthorized, ping(), "a config without the secret removes it")
	w.Configure(func(s *Settings) { s.DropDeliveries = true })
	require.Zero(t, ping())
	w.ask(204, "DELETE", hook, nil)
	require.Empty(t, w.Hooks())
}

func TestDeliveriesStayOnTheMachine(t *testing.T) {
	for host, want := range map[string]bool{"127.0.0.1": true, "::1": true, "localhost": true, "board.example.com": false, "192.0.2.1": false} {
		require.Equal(t, want, loopback(host), host)
	}
}
