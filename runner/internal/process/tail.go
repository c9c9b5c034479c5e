package process

import (
	"strings"
	"sync"
)

// Tail keeps the last Max bytes written to it. It is safe for concurrent use.
type Tail struct {
	Max int

	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-t.Max):]
	return len(p), nil
}

// String returns what was kept as text that the tracker accepts: valid UTF-8 with no NUL.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ReplaceAll(strings.ToValidUTF8(string(t.kept), ""), "\x00", "")
}
