package github

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// An answer of 304 is free by the hour, but still one of the 900 points that GitHub allows in a minute. So what
// seldom changes is read again only when something else shows a change, or after trustFor.
const trustFor = time.Minute

// memory holds what was last read of each pull request, commit or branch.
type memory[T any] = lru.Cache[memoryKey, T]

type memoryKey struct{ repository, subject string }

func newMemory[T any]() *memory[T] {
	m, _ := lru.New[memoryKey, T](2048) // only a size below 1 fails
	return m
}

func (r *repository) key(subject string) memoryKey { return memoryKey{r.ID(), subject} }

// recent reports whether something that was read at a moment of GitHub's clock is still trusted.
func (h *host) recent(readAt time.Time) bool { return h.limits.date().Sub(readAt).Abs() < trustFor }
