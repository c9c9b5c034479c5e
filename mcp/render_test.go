package mcp

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestAModelIsSparedTheWordings(t *testing.T) {
	const lookalike = `,"wording":{"key":"a.b"}`
	wording := api.NewWording("returned.check", map[string]string{"check": `"}}`, "output": `\`})
	require.JSONEq(t, `[{"code":"ci","text":",\"wording\":{\"key\":\"a.b\"}"}, {"code":"ask","text":""}]`, render([]api.Wait{
		{Code: api.WaitCI, Text: lookalike, Wording: wording}, {Code: api.WaitAsk, Wording: api.NewWording("wait.person", nil)},
	}))
}
