package intake_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// sender posts to one intake.
type sender struct {
	api.NewIntake
	t *testing.T
}

func newSender(t *testing.T, s *st.Server, format string, status api.Status) sender {
	t.Helper()
	return sender{st.Do(t, s.Owner, api.IntakeCreate, api.IntakeCreateInput{Project: "WEB", Label: "prod", Format: format, Status: status}), t}
}

type answer struct {
	api.IntakeReceipt
	api.Error
}

// post may be called from any goroutine. Its connections are not kept, since tests restart the server.
func (s sender) post(body string) (got answer) {
	request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL, strings.NewReader(body))
	// As curl does. A body that is refused for its length is then never sent, and cannot meet a closed connection.
	if request.ContentLength > api.MaxRequestBytes {
		request.Header.Set("Expect", "100-continue")
	}
	request.Header.Set("Authorization", "Bearer "+s.Secret)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if !assert.NoError(s.t, err) {
		return got
	}
	defer func() { _ = response.Body.Close() }()
	reply, _ := io.ReadAll(response.Body)
	assert.NoError(s.t, json.Unmarshal(reply, &got), string(reply))
	got.Status = response.StatusCode
	return got
}

// send posts a body that must be taken, and returns "task outcome" for each of its reports.
func (s sender) send(body string) string {
	s.t.Helper()
	got := s.post(body)
	require.Equal(s.t, http.StatusOK, got.Status, got.Detail)
	var outcomes []string
	for _, item := range got.Items {
		outcomes = append(outcomes, strings.TrimSpace(item.Task+" "+item.Outcome))
	}
	return strings.Join(outcomes, ", ")
}

func plain(key, description string) string {
	body, _ := json.Marshal(map[string]string{"title": "Disk full", "description": description, "key": key})
	return string(body)
}

func alert(fingerprint, status string) string {
	return `{"status": "` + status + `", "labels": {"alertname": "DiskFull", "instance": "db1"},
		"annotations": {"summary": "Disk full", "description": "Only 2% is left."}, "startsAt": "2026-03-01T10:00:00Z",
		"endsAt": "2026-03-01T11:00:00Z", "generatorURL": "http://prometheus.example.com/graph", "fingerprint": "` + fingerprint + `"}`
}

func group(alerts ...string) string {
	return `{"version": "4", "groupKey": "{}:{}", "status": "firing", "receiver": "board", "truncatedAlerts": 0, "alerts": [` + strings.Join(alerts, ",") + `]}`
}

func notices(s *st.Server) (codes []string) {
	for _, notice := range s.Events(api.EventNotice) {
		codes = append(codes, notice.Data.Code)
	}
	return codes
}
