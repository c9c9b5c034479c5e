package jsonsize_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
)

func FuzzSizesAreThoseThatTheDecoderFinds(f *testing.F) {
	f.Add([]byte(`{"a\\":[1,{"b":"],[\"{"},[]],"я":null}`))
	f.Add([]byte(`]{"a":"\`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := jsonsize.Request.Check(data); err != nil {
			require.Equal(t, api.CodeInvalid, api.CodeOf(err))
		}
		if !json.Valid(data) {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		size := measure(decoder)
		require.NoError(t, size.Check(data))
		for _, limit := range []*int{&size.Depth, &size.Width, &size.Items} {
			if *limit--; *limit >= 0 {
				require.Error(t, size.Check(data), "%+v", size)
			}
			*limit++
		}
	})
}

// measure reads one valid value. An empty array or object counts as holding one item.
func measure(decoder *json.Decoder) (size jsonsize.Limits) {
	opening, _ := decoder.Token()
	if _, nests := opening.(json.Delim); !nests {
		return size
	}
	own := 0
	for ; decoder.More(); own++ {
		if opening == json.Delim('{') {
			_, _ = decoder.Token()
		}
		inner := measure(decoder)
		size = jsonsize.Limits{Depth: max(size.Depth, inner.Depth), Width: max(size.Width, inner.Width), Items: size.Items + inner.Items}
	}
	_, _ = decoder.Token()
	return jsonsize.Limits{Depth: size.Depth + 1, Width: max(size.Width, own, 1), Items: size.Items + max(own, 1)}
}
