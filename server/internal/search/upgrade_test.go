package search_test

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/migrations"
	st "uix.su/teamboard/server/servertest"
)

func TestAnOlderIndexIsWrittenAgain(t *testing.T) {
	s := board(t)
	s.Todo("WEB", "Running", api.TaskFields{})
	st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "running"})
	st.Do(t, s.Owner, api.FileWrite, api.FileWriteInput{Project: "WEB", Path: "a.md", Text: "running"})
	require.Equal(t, "WEB-1 | a.md | running", found(t, s.Owner, "runs", ""))
	s.Exec("update search_entries set keys = array_to_tsvector(array['0wrunning', '0pWEB'])")
	require.Empty(t, found(t, s.Owner, "runs", ""))

	names, err := fs.Glob(migrations.Files, "*_search_stems.sql")
	require.NoError(t, err)
	migration, err := migrations.Files.ReadFile(names[0])
	require.NoError(t, err)
	s.Exec(string(migration))
	require.Equal(t, "WEB-1 | a.md | running", found(t, s.Owner, "runs", ""))
}
