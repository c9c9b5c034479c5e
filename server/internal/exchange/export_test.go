package exchange_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/exchange/format"
	st "uix.su/teamboard/server/servertest"
)

func TestAnExportOfSeveralPagesKeepsEachThreadWhole(t *testing.T) {
	s := board(t)
	long := strings.Repeat(".", 250_000)
	// Long texts end a page of tasks after nine, and a page of messages within a thread.
	want := map[string][]string{}
	for range 12 {
		want[s.Todo("WEB", "T", api.TaskFields{Description: api.Set(long), Acceptance: api.Set(long)}).Key] = nil
	}
	var first int64
	for i := range 40 {
		key, text := []string{"WEB-11", "WEB-2", "WEB-2", "WEB-4"}[i%4], fmt.Sprint(i, long)
		if sent := st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Task: key, Text: text}); i == 1 {
			first = sent.Seq
		}
		want[key] = append(want[key], strings.TrimRight(text, "."))
	}
	for _, text := range []string{"edited", "edited again"} {
		st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: first, Text: text})
		want["WEB-2"][0] = text
	}

	got := map[string][]string{}
	for line := range strings.Lines(export(t, s, "WEB", api.FormatJSONL)) {
		var record format.Record
		require.NoError(t, json.Unmarshal([]byte(line), &record))
		require.Equal(t, fmt.Sprint("WEB-", len(got)+1), record.Ref)
		got[record.Ref] = nil
		for _, comment := range record.Comments {
			got[record.Ref] = append(got[record.Ref], strings.TrimRight(comment.Text, "."))
		}
	}
	require.Equal(t, want, got)
}
