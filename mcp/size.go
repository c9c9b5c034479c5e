package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
)

// maxLineBytes lies well above the request limit, so that a call which is a little too large is refused by its tool.
const maxLineBytes = 4 * api.MaxRequestBytes

// messageLimits are those of a request, with room for the envelope around a tool's arguments.
var messageLimits = jsonsize.Limits{Depth: jsonsize.Request.Depth + 2, Width: jsonsize.Request.Width, Items: jsonsize.Request.Items + 100}

// errorMessage answers a message that the library must not see, since it decodes every message whole, and more than once.
func errorMessage(message []byte, err error) []byte {
	id := json.RawMessage("null")
	if found := gjson.GetBytes(message, "id"); (found.Type == gjson.String || found.Type == gjson.Number) && gjson.Valid(found.Raw) {
		id = json.RawMessage(found.Raw)
	}
	answer, _ := json.Marshal(map[string]any{ // Each part is known to encode.
		"jsonrpc": protocol.JSONRPC_VERSION, "id": id,
		"error": map[string]any{"code": protocol.INVALID_PARAMS, "message": asAPIError(err).Detail, "data": asAPIError(err)},
	})
	return append(answer, '\n')
}

// checkBody answers a request that is too wide or too deep. It leaves any other to the library, with its body unread.
func checkBody(w http.ResponseWriter, r *http.Request) (passed bool) {
	body, _ := io.ReadAll(io.LimitReader(r.Body, api.MaxRequestBytes+1)) // The library refuses a body that is too long or broke off.
	if err := messageLimits.Check(body); err != nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(errorMessage(body, err)) // The client may have gone.
		return false
	}
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
	return true
}

// checkedStreams passes on the lines that are within the limits, and answers the others itself.
type checkedStreams struct {
	in      *bufio.Reader
	pending []byte

	writing sync.Mutex // The library writes each message in one call.
	out     io.Writer
}

func (s *checkedStreams) Read(p []byte) (int, error) {
	for len(s.pending) == 0 {
		line, err := s.readLine()
		if err != nil {
			return 0, err
		}
		fault := messageLimits.Check(line)
		if len(line) > maxLineBytes {
			fault = api.Errorf(api.CodeTooLarge, "a request holds at most 1 MiB; upload long content as a file")
		}
		if fault == nil {
			s.pending = line
		} else if _, err := s.Write(errorMessage(line, fault)); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

// readLine drops the rest of a line once it is past maxLineBytes.
func (s *checkedStreams) readLine() (line []byte, err error) {
	for {
		part, err := s.in.ReadSlice('\n')
		if len(line) <= maxLineBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func (s *checkedStreams) Write(message []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.out.Write(message)
}
