package run_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestTranscriptsHaveNoGapsOrRepeatsAndAreBounded(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	run := s.Take(coder, s.Todo("WEB", "T", api.TaskFields{}).Key)
	batch := func(index int, texts ...string) api.RunAppendInput {
		input := api.RunAppendInput{RunWrite: tb.In(run), Index: index}
		for _, text := range texts {
			input.Entries = append(input.Entries, api.Entry{Kind: api.EntryText, Text: text})
		}
		return input
	}
	st.Do(t, coder, api.RunAppend, batch(0, "a", "b"))
	require.Equal(t, "c", st.Do(t, coder, api.RunAppend, batch(1, "b", "c")).Activity)
	st.Refused(t, api.CodeConflict, coder, api.RunAppend, batch(4, "e"))
	entries := st.Do(t, s.Owner, api.RunTranscript, api.RunTranscriptInput{Run: run.ID, From: 1}).Items
	require.Equal(t, []string{"b", "c"}, []string{entries[0].Text, entries[1].Text})

	big := make([]string, 30)
	for i := range big {
		big[i] = strings.Repeat("x", 32_000)
	}
	for i := range 10 {
		st.Do(t, coder, api.RunAppend, batch(3+i*len(big), big...))
	}
	entries = st.Do(t, s.Owner, api.RunTranscript, api.RunTranscriptInput{Run: run.ID, From: 260}).Items
	require.Less(t, len(entries), 10)
	require.Equal(t, api.EntryNote, entries[len(entries)-1].Kind)
}
