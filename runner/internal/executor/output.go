package executor

import (
	"strings"
	"sync"

	"uix.su/teamboard/internal/excerpt"
	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/run"
)

// maxLog bounds the memory that a command's output takes. A longer one loses its middle.
const maxLog = 32 << 20

// output keeps both ends of what a command prints. It is safe for concurrent use.
type output struct {
	mu      sync.Mutex
	head    []byte
	tail    process.Tail
	written int
}

func newOutput(limit int) *output { return &output{tail: process.Tail{Max: limit / 2}} }

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.written += len(p); o.written <= 2*o.tail.Max {
		o.head = append(o.head, p...)
		return len(p), nil
	}
	if len(o.head) > o.tail.Max {
		_, _ = o.tail.Write(o.head[o.tail.Max:]) // it cannot fail
		o.head = o.head[:o.tail.Max]
	}
	return o.tail.Write(p)
}

// masked drops a margin on each side of a cut, so that a secret which was cut in two goes whole.
func (o *output) masked(mask *mask.Mask) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	head := mask.Text(string(o.head))
	if o.written == len(o.head) {
		return head
	}
	tail := mask.Text(o.tail.String())
	return strings.ToValidUTF8(head[:max(len(head)-run.MaxOutput, 0)]+"\n"+excerpt.Gap+tail[min(run.MaxOutput, len(tail)):], "")
}

func ending(log string) string {
	if len(log) <= run.MaxOutput {
		return log
	}
	return excerpt.Gap + strings.ToValidUTF8(log[len(log)-run.MaxOutput:], "")
}
