package agent

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

// Each line of the input is sent as it is, and as the update of a notification.
func FuzzWhatAnAgentPrintsCanBeReported(f *testing.F) {
	f.Add(`{"sessionUpdate":"tool_call","toolCallId":"1","title":"tracker: task_get","rawInput":{"a":1},"_meta":{"x":{"serverName":"tracker"}}}
{"sessionUpdate":"tool_call_update","toolCallId":"1","status":"completed","content":[{"type":"diff","path":"a","oldText":"a\nb","newText":"a\n\u0000"}]}
{"jsonrpc":"2.0","id":1,"result":{}}`)
	f.Add(`{"sessionUpdate":"usage_update","cost":{"amount":1e308,"currency":"USD"}}
{"sessionUpdate":"usage_update","cost":{"amount":1e300,"currency":"USD"}}
{"sessionUpdate":"agent_message_chunk","_meta":{"usage":{"inputTokens":5000000000000000000,"outputTokens":-1}}}`)
	f.Add(`{"sessionUpdate":"plan","entries":[{"content":"шаг","status":"completed"}]}` + "\n\xff\x00")
	servers := []Server{{Name: "tracker", Tools: map[string]string{"task_get": "Read a task. With its thread."}}, {Name: "docs"}}
	f.Fuzz(func(t *testing.T, printed string) {
		var entries []api.Entry
		var usages []api.Usage
		s := &Session{id: "session", turn: &turn{}, tools: map[string]*toolCall{}, readDone: make(chan struct{}), config: Config{
			OnEntry: func(entry api.Entry) { entries = append(entries, entry) },
			OnUsage: func(usage api.Usage) { usages = append(usages, usage) },
		}}
		// The agent says everything twice, so that one line is enough to add up.
		const last = `{"jsonrpc":"2.0","id":"last","result":{}}` + "\n"
		fromAgent, agent := io.Pipe()
		sdk, toSDK := io.Pipe()
		go s.read(fromAgent, toSDK)
		go func() {
			for line := range strings.SplitSeq(printed+"\n"+printed, "\n") {
				_, _ = io.WriteString(agent, line+"\n"+`{"jsonrpc":"2.0","method":"session/update","params":{"update":`+line+"}}\n")
			}
			_, _ = io.WriteString(agent, last)
			_ = agent.Close()
		}()
		passed, err := io.ReadAll(sdk)
		require.NoError(t, err)
		require.True(t, strings.HasSuffix(string(passed), last), "an answer is lost")
		for line := range strings.Lines(string(passed)) {
			require.True(t, json.Valid([]byte(line)), "the SDK is given %q", line)
		}

		for _, entry := range entries {
			text := entry.Text + entry.Input + entry.Output + entry.ID + entry.Status
			require.True(t, utf8.ValidString(text) && !strings.Contains(text, "\x00"), "%q cannot be stored", text)
		}
		var before api.Usage
		for _, usage := range usages {
			require.True(t, usage.CostUSD == nil || *usage.CostUSD >= 0 && *usage.CostUSD <= 1e6, "the API's schema refuses the cost")
			require.True(t, usage.InputTokens >= before.InputTokens && usage.OutputTokens >= before.OutputTokens, "%+v follows %+v", usage, before)
			before = usage
		}
		for _, call := range s.tools {
			if call.server(servers, nil) != "" && call.addressed.server == "" {
				require.Regexp(t, `track|docs|task`, strings.ToLower(call.Name+call.addressed.tool+call.firstTitle), "it is taken for a server's tool")
			}
		}
	})
}

func FuzzALimitEndsAheadOrAtNoKnownTime(f *testing.F) {
	for _, said := range []string{
		"Rate limit: try again in 2 days and 3.5 hours", "limit reached|1798736400", "resets Mon 5pm (Europe/Berlin)",
		"Try again at Jan 3rd, 2027 5:00 PM PST", "reset at 01-03 09:25:00 UTC+5:30",
	} {
		f.Add(said, uint16(0))
	}
	f.Add("try again in "+strings.Repeat("99999 days ", 30), uint16(0))
	f.Fuzz(func(t *testing.T, said string, minutes uint16) {
		now := time.Date(2026, 12, 30, 0, int(minutes), 0, 0, time.UTC)
		at := resetTime(said, now)
		if at.IsZero() {
			return
		}
		require.True(t, at.After(now))
		require.Regexp(t, `\d`, said)
		_, err := json.Marshal(at)
		require.NoError(t, err, "the run could not be ended")
		if delay := afterDelay(said, now); delay.IsZero() {
			require.WithinDuration(t, at, resetTime(said, at.Add(-min(time.Second, at.Sub(now)))), 25*time.Hour, "a named time has moved")
		} else {
			require.WithinDuration(t, at.Add(time.Hour), resetTime(said, now.Add(time.Hour)), 0, "a delay counts from now")
		}
	})
}
