package agent

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"
)

const (
	// maxLine is a little under the length at which the SDK hangs up.
	maxLine       = 9 << 20
	maxText       = 128 << 10
	maxDetail     = 16 << 10
	maxUnreadable = 5
)

// read stands between the agent and the SDK, which hangs up on a long line or
// a burst of notifications. Updates are handled here, in order and before the
// answer that follows them; only requests and answers go on.
func (s *Session) read(agent *io.PipeReader, sdk *io.PipeWriter) {
	defer close(s.readDone)
	defer func() { _ = sdk.Close() }()
	lines := bufio.NewReaderSize(agent, 64<<10)
	for {
		line, err := readLine(lines)
		if err != nil {
			return
		}
		var message struct {
			Version string          `json:"jsonrpc"`
			ID      json.RawMessage `json:"id"`
			Method  string          `json:"method"`
			Params  json.RawMessage `json:"params"`
		}
		switch {
		case len(line) > maxLine:
			s.noteUnreadable("The agent sent a message too large to read.")
		case len(bytes.TrimSpace(line)) == 0:
		case json.Unmarshal(line, &message) != nil || message.Version != "2.0":
			s.noteUnreadable("The agent printed something that is not ACP: " + clip(string(bytes.TrimSpace(line)), 300))
		case message.Method == acp.ClientMethodSessionUpdate:
			s.markActive()
			s.update(message.Params)
		case message.ID != nil || message.Method == "$/cancel_request":
			s.markActive()
			_, _ = sdk.Write(line)
		}
	}
}

// readLine reads a whole line, but keeps little more than maxLine of it.
func readLine(r *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		piece, err := r.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func (s *Session) noteUnreadable(text string) {
	if s.unreadable++; s.unreadable <= maxUnreadable {
		s.note(text)
	}
}

func (s *Session) markActive() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastActive = time.Now()
}

// clip makes an agent's text fit the tracker: bounded, valid UTF-8, with no NUL.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\x00", "")
}
