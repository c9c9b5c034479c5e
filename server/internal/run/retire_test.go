package run_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestOldTranscriptsAreDeletedOneRunAtATime(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	var runs []api.Run
	for range 3 {
		run := s.Take(coder, s.Todo("WEB", "T", api.TaskFields{}).Key)
		st.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{{Kind: api.EntryText, Text: "old"}, {Kind: api.EntryText, Text: "young"}}})
		s.Submit(coder, run)
		runs = append(runs, run)
	}
	s.Exec("update transcripts set at = now() - (31 - 2 * position) * interval '1 day'")
	s.Exec(`create table deleters (xact xid8);
		create function note() returns trigger language plpgsql as 'begin insert into deleters values (pg_current_xact_id()); return null; end';
		create trigger note after delete on transcripts for each row execute function note()`)

	s.Restart()
	tb.Observe(t, s.Config.DatabaseURL).Until("count(distinct xact) = 3 from deleters")
	for _, run := range runs {
		left := st.Do(t, s.Owner, api.RunTranscript, api.RunTranscriptInput{Run: run.ID}).Items
		require.Len(t, left, 1)
		require.Equal(t, "young", left[0].Text)
	}
}
