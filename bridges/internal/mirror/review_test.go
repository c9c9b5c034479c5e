package mirror

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/internal/richtext"
)

func TestAReviewIsOneMessageHoweverLargeItsChange(t *testing.T) {
	long := strings.Repeat("🙂", 300)
	task := api.TaskDetail{CostUSD: 1234.5, Rounds: []api.Round{{Revision: "r", Note: strings.Repeat("**a** ", 1000)}},
		Task: api.Task{Key: "WEB-1", Title: long, Feature: true, Revision: "r", Result: strings.Repeat("`🙂` ", 1000), MR: &api.MR{State: api.MROpen, Head: "h"}}}
	var files []api.DiffFile
	for i := range 10_000 {
		files = append(files, api.DiffFile{Path: fmt.Sprint(long[:400], "/", i), Added: i, Generated: i == 9999})
	}
	for range 200 {
		task.Checks = append(task.Checks, api.Check{Name: long, State: api.CheckPass, Head: "h"})
	}
	task.Checks = append(task.Checks, api.Check{Name: "lint", State: api.CheckFail, Head: "h"}, api.Check{Name: "old", State: api.CheckFail, Head: "g"})

	for name, c := range map[string]struct {
		status   int
		revision string
		language string
		want     []string
	}{
		"in English":           {http.StatusOK, "r", "en", []string{"10000 files changed", "/9998 +9998 −0", "and 9997 more", "Checks: ❌ lint, ✅", "Cost: $1,234.50"}},
		"in Russian":           {http.StatusOK, "r", "ru", []string{"Изменено 10000 файлов", "234,50"}},
		"of a later revision":  {http.StatusOK, "s", "en", []string{"could not be read"}},
		"with its remote away": {http.StatusServiceUnavailable, "r", "en", []string{"could not be read", "Cost"}},
	} {
		t.Run(name, func(t *testing.T) {
			tracker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				if w.WriteHeader(c.status); c.status != http.StatusOK {
					return // the client would hang up in the middle of a long body
				}
				assert.NoError(t, json.NewEncoder(w).Encode(api.Diff{Revision: c.revision, Files: &files}))
			}))
			defer tracker.Close()
			s := &session{bridge: api.Bridge{Language: c.language}, Config: Config{Tracker: client.New(tracker.URL, "token"),
				Logger: slog.New(slog.DiscardHandler), Limits: Limits{Message: richtext.Limits{Units: 4096, Marks: 100}}}}
			text := s.inPrivate(s.reviewCard(t.Context(), task), Update{}).text
			require.True(t, s.Limits.Message.Fits(text), text.String())
			for _, want := range c.want {
				require.Contains(t, text.String(), want)
			}
		})
	}
}
