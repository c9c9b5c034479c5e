package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEditSaysWhatItReadAndCanBeUndone(t *testing.T) {
	s := board(t)
	ok(t, "task", "create", "First", "--project", "WEB")
	ok(t, "task", "update", "WEB-1", "--title", "Second", "--priority", "1", "--expect", `{"priority": 2}`)
	require.Contains(t, run(t, "", "task", "update", "WEB-1", "--priority", "0", "--expect", `{"priority": 2}`).err, "conflict")

	require.Regexp(t, `(?m)^2 +owner .* First`, ok(t, "task", "history", "WEB-1"))
	ok(t, "task", "restore", "WEB-1", "2")
	require.Equal(t, "First", s.Task("WEB-1").Title)
}
