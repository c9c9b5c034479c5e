//go:build e2e && soak

package faults

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/double/speech"
)

// TestSoak spares one server from kills, so that whatever it leaks adds up.
func TestSoak(t *testing.T) {
	minutes, err := strconv.Atoi(cmp.Or(os.Getenv("TEAMBOARD_SOAK_MINUTES"), "30"))
	require.NoError(t, err)
	w := newWorld(t, build(t), "--speech-url", speech.New(t, speech.Options{}).URL)
	w.spared = true
	w.addPast(pastEventsPerMinute * minutes)
	c, random := begin(w)
	finishErrands := c.runErrands()
	gauges := []string{"process_resident_memory_bytes", "go_goroutines", "teamboard_db_connections", "process_open_fds"}
	samples := map[string][]float64{}
	for end := time.Now().Add(time.Duration(minutes) * time.Minute); time.Now().Before(end); {
		c.torment(random, len(faults))
		metrics, err := c.servers[0].Metrics(t.Context())
		require.NoError(t, err)
		for _, name := range gauges {
			samples[name] = append(samples[name], metrics[name])
		}
	}
	finishErrands()
	c.verify()
	for _, name := range gauges {
		// The first third is the warm-up. Clients drift to the spared server, so peaks are compared.
		all := samples[name]
		middle, last := slices.Max(all[len(all)/3:2*len(all)/3]), slices.Max(all[2*len(all)/3:])
		t.Logf("%s: peak %.0f in the middle third, %.0f in the last", name, middle, last)
		require.LessOrEqual(t, last, 1.3*middle+10, name)
	}
}

func TestTheCheckerCatchesAServerWithoutTheFence(t *testing.T) {
	original, err := filepath.Abs("../../../server/internal/call/fence.go")
	require.NoError(t, err)
	source, err := os.ReadFile(original)
	require.NoError(t, err)
	const guard = `case r.ended != "":`
	require.Contains(t, string(source), guard)
	broken, overlay := filepath.Join(t.TempDir(), "fence.go"), filepath.Join(t.TempDir(), "overlay.json")
	require.NoError(t, os.WriteFile(broken, []byte(strings.Replace(string(source), guard, "case false:", 1)), 0o600))
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{original: broken}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, replace, 0o600))

	c, random := begin(newWorld(t, build(t, "-overlay", overlay)))
	c.lenient.Store(true)
	c.torment(random, len(faults))
	require.ErrorContains(t, c.check(c.finish()), "did not have one holder")
}
