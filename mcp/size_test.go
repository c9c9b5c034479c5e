package mcp_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/alloctest"
	"uix.su/teamboard/mcp"
)

func TestStandardInputRefusesExcessAndGoesOn(t *testing.T) {
	const start = `{"jsonrpc":"2.0","method":"tools/call",`
	in := strings.NewReader(start + `"id":1,"params":{"name":"task_list","arguments":{"status":[` + strings.Repeat("0,", 500_000) + "0]}}}\n" +
		start + `"id":"two","params":{"name":"` + strings.Repeat("a", 40<<20) + "\"}}\n" +
		`{"jsonrpc":"2.0","id":3,"method":"ping"}` + "\n")
	var out strings.Builder
	tools := mcp.New(mcp.Options{})
	alloctest.AtMost(t, 40, func() {
		require.NoError(t, tools.ServeStdio(t.Context(), mcp.Session{Level: api.LevelViewer}, in, &out))
	})

	answers := strings.Split(strings.TrimSpace(out.String()), "\n")
	require.Len(t, answers, 3)
	require.Regexp(t, `status: The JSON has more than 1000 items.*"id":1,`, answers[0])
	require.Regexp(t, `at most 1 MiB.*"id":"two",`, answers[1])
	require.JSONEq(t, `{"jsonrpc":"2.0","id":3,"result":{}}`, answers[2])
}
