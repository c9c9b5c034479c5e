package conversation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWatchdog(t *testing.T) {
	const timedOut, stalled = "the agent timed out after 1s", "the agent stalled: it was silent for 300ms"
	// Each letter is a tick, in which the agent speaks (s), is silent (.), or waits for a tool (t) or a person (p). A bar begins a turn.
	for name, c := range map[string]struct{ ticks, want string }{
		"silence up to the limit":          {"s...", ""},
		"silence past it":                  {"s....", stalled},
		"a word ends a silence":            {"s...s...", ""},
		"a slow tool is no silence":        {"stttttt...", ""},
		"a slow tool counts as work":       {"stttttttttt", timedOut},
		"a person's time does not count":   {"s...pppppppppppppppppppp...", ""},
		"a new turn ends a silence":        {"s...|....", ""},
		"the time-out covers all turns":    {"sssss|sssss|s", timedOut},
		"work up to the limit is all fine": {"sssss|sssss", ""},
	} {
		w := watchdog{timeout: 10 * tick, stallTimeout: 3 * tick}
		var spoke time.Time
		got := ""
		for i, letter := range c.ticks {
			switch letter {
			case '|':
				w.beginTurn()
				continue
			case 's':
				spoke = spoke.Add(tick)
			}
			if err := w.tick(activity{lastActive: spoke, awaitsTool: letter == 't', awaitsPerson: letter == 'p'}); err != nil {
				got = err.Error()
				assert.Equal(t, len(c.ticks)-1, i, "%s: given up early", name)
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}
