package transport

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Whatever a frame holds, each answer to it is a well-formed text frame.
func FuzzFrame(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"task.take","params":{"wait_seconds":5}}`,
		`{"jsonrpc":"2.0","id":"я","method":"event.subscribe","params":{"after":0,"types":["message"]}}`,
		`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":1}}`,
		"{\"jsonrpc\":\"2.0\",\"id\":\"\xff\",\"method\":\"x\"}",
		`{"jsonrpc":2,"id":null,"params":[]}`, `[{}]`, `null`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		req, refusal := parseRequest(frame, words.Reader{})
		answers := [][]byte{refusal}
		if refusal == nil {
			answers = nil
			if req.ID != nil {
				answers = append(answers, resultFrame(req.ID, json.RawMessage("{}")))
			}
			if err := decodeStrict(req.Params, &api.EventSubscribeInput{}); err != nil {
				var problem *api.Error
				require.ErrorAs(t, err, &problem)
				answers = append(answers, refusalFrame(req, problem))
			}
		}
		for _, answer := range answers {
			var fields map[string]json.RawMessage
			require.NoError(t, json.Unmarshal(answer, &fields))
			require.Len(t, fields, 3)
			require.Contains(t, fields, "id")
			require.True(t, utf8.Valid(answer))
		}
	})
}

// A query string becomes valid JSON or a refusal.
func FuzzQuery(f *testing.F) {
	f.Add("project=WEB&status=todo&status=done&ready=true&limit=5")
	f.Add("q=%ff&%00=1;x")
	f.Fuzz(func(t *testing.T, query string) {
		if input, err := queryInput(api.TaskList.Spec, query); err != nil {
			require.Equal(t, api.CodeInvalid, api.CodeOf(err))
		} else {
			require.True(t, json.Valid(input))
		}
	})
}
