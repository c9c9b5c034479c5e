package transport_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/dev/alloctest"
	st "uix.su/teamboard/server/servertest"
)

func TestWideAndDeepJSONIsRefusedBeforeItIsDecoded(t *testing.T) {
	s := st.New(t)
	socket := dial(t, s, owner)
	mcp := owner.with("Content-Type", "application/json")
	row := "[" + strings.Repeat("0,", 900) + "0],"
	for want, input := range map[string]string{
		"types: The JSON has more than 1000 items": `{"types":[` + strings.Repeat("0,", 500_000) + `0]}`,
		"The JSON has more than 150":               `{"types":[` + strings.Repeat(row, 500) + `0]}`,
		"types: The JSON is nested more than 3":    `{"types":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + `}`,
		"has more than 1000 items":                 `{` + strings.Repeat(`"a":0,`, 150_000) + `"a":0}`,
	} {
		alloctest.AtMost(t, 12, func() {
			answer := send(t, s, "POST /api/v1/event.list", input, owner)
			require.Equal(t, http.StatusBadRequest, answer.StatusCode)
			require.Contains(t, answer.body, want)
		})
		for _, method := range []string{"event.list", "event.subscribe"} {
			alloctest.AtMost(t, 16, func() { require.Contains(t, socket.call(method, input).Error.Data.Detail, want) })
		}
		alloctest.AtMost(t, 12, func() {
			answer := send(t, s, "POST /mcp", `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"event_list","arguments":`+input+`},"id":7}`, mcp)
			require.Contains(t, answer.body, want)
			require.Contains(t, answer.body, `"id":7`)
		})
	}
}

func TestABatchAndALongQueryAreRefusedCheaply(t *testing.T) {
	s := st.New(t)
	socket := dial(t, s, owner)
	batch := "[" + strings.Repeat("{},", 300_000) + "{}]"
	alloctest.AtMost(t, 12, func() {
		socket.send(batch)
		require.Contains(t, socket.receive().Error.Data.Detail, "one request a frame")
	})
	alloctest.AtMost(t, 12, func() {
		require.Contains(t, send(t, s, "POST /mcp", batch, owner).body, "has more than 1000 items")
	})
	alloctest.AtMost(t, 4, func() {
		answer := send(t, s, "GET /api/v1/task.list?"+strings.Repeat("status&", 9000), "", owner)
		require.Contains(t, answer.body, "status: The JSON has more than 1000 items")
	})
}
