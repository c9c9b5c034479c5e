package wait

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBackoff(t *testing.T) {
	for failures, want := range map[int]time.Duration{0: 0, 2: 0, 3: time.Second, 4: 2 * time.Second, 12: 512 * time.Second, 100: 512 * time.Second} {
		var slept time.Duration
		b := NewBackoff(func(_ context.Context, d time.Duration) bool { slept += d; return true })
		for range failures {
			b.Failed()
		}
		b.Wait(t.Context())
		assert.Equal(t, want, slept, "after %d failures", failures)
		b.Succeeded()
		b.Wait(t.Context())
		assert.Equal(t, want, slept, "a success after %d failures", failures)
	}
}
