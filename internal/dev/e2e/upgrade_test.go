//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestE2EUpgradeKeepsABoardOfTheRelease(t *testing.T) {
	release, data, backup := released(t, "teamboard"), dataDir(t), t.TempDir()+"/board.zip"
	story := &story{
		tokens: map[string]string{"owner": rand.Text() + rand.Text()}, keys: map[string]string{}, runs: map[string]api.Run{},
		repos: t.TempDir(), began: time.Now(),
	}
	old := story.open(t, release, data)
	old.fill()

	// The backup holds what was recorded only if no background work has come between them.
	var recorded map[question]any
	questions := old.questions()
	old.server.until("a board at rest", func() bool {
		recorded = old.answers(questions)
		execute(t, "", release, "backup", backup, "--data", data, "--force")
		again := old.answers(questions)
		return !slices.ContainsFunc(questions, func(q question) bool { return len(changes("", recorded[q], again[q])) > 0 })
	})
	uncountSkipped(recorded)
	epoch := old.epoch()
	old.server.stop()
	repos := t.TempDir()
	require.NoError(t, os.CopyFS(repos, os.DirFS(story.repos)))

	check := func(t *testing.T, data string, sameHistory bool) {
		// The board knows its repositories by their paths, so the cases take turns with them.
		require.NoError(t, os.RemoveAll(story.repos))
		require.NoError(t, os.CopyFS(story.repos, os.DirFS(repos)))
		s := story.open(t, built("teamboard"), data)
		assert.Equal(t, sameHistory, s.epoch() == epoch, "whether readers keep their place in the log")
		answers := s.answers(questions)
		for _, q := range questions {
			for _, change := range changes("", recorded[q], answers[q]) {
				t.Errorf("%s %s: %s", q.operation, q.input, change)
			}
		}
		s.finish()
	}
	t.Run("in place", func(t *testing.T) { check(t, data, true) })
	t.Run("from a backup", func(t *testing.T) {
		restored := dataDir(t)
		execute(t, "", built("teamboard"), "restore", backup, "--data", restored)
		check(t, restored, false)
	})
}

// story is what the people and agents of the board remember across the upgrade.
type story struct {
	tokens map[string]string
	// keys holds tasks' keys by their titles.
	keys map[string]string
	// runs holds the runs that are live at the upgrade, by their tasks' titles.
	runs map[string]api.Run
	// repos is the folder of the projects' bare repositories.
	repos string
	began time.Time
}

// open serves the board so that no answer changes by the clock: no reservation or presence
// runs out, and the test begins at noon, far from the midnight that renews budgets.
func (story *story) open(t *testing.T, teamboard, data string) *stage {
	noon := fmt.Sprintf("Etc/GMT%+d", story.began.UTC().Hour()-12)
	server, address := serveFrom(t, teamboard, data, []string{"TEAMBOARD_OWNER_TOKEN=" + story.tokens["owner"]},
		"--timezone", noon, "--reserve", "1h", "--heartbeat", "1h", "--retry-backoff", "0", "--forge-poll", "1s", "--rate-limit", "0")
	return &stage{story: story, t: t, server: server, url: "http://" + address}
}
