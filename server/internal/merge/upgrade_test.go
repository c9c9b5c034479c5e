package merge_test

import (
	"encoding/json"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/migrations"
	"uix.su/teamboard/server/forge"
)

// upgrade leaves a stopped tracker with only what the first release knew of its merge requests, and migrates that.
func (tm *team) upgrade() {
	names, err := fs.Glob(migrations.Files, "*_landing.sql")
	require.NoError(tm.t, err)
	migration, err := fs.ReadFile(migrations.Files, names[0])
	require.NoError(tm.t, err)
	tm.Exec("alter table merge_requests drop column onto, drop column stuck; alter table revisions drop column onto")
	tm.Exec(string(migration))
	tm.Restart()
}

func TestWhatAnEarlierReleaseAcceptedLandsOnlyAsItWasShown(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ inFlight, rewritten bool }{
		"queued": {}, "queued for a rewritten base": {rewritten: true},
		"in flight": {inFlight: true}, "in flight to a rewritten base": {inFlight: true, rewritten: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tm := onPlainGit(t, api.PolicyPatch{})
			tm.pushByHand("main", files{"leaked.env": "made-up"})
			before := tm.published(tm.change(files{"page": "x"}))
			tm.pause(true)
			tm.judge(before.Key, api.Approve)
			tm.waitFor(before.Key, "paused")
			tm.Stop()
			if c.rewritten {
				tm.dropFromMain()
			}
			base := tm.pushByHand("main", files{"other": "x"})
			if c.inFlight {
				planned, err := json.Marshal(forge.Commit{Base: base, Head: before.MR.Head, Message: "Merge", At: time.Now()})
				require.NoError(t, err)
				tm.Exec("update merge_requests set merging = true, journal = jsonb_set(journal, '{revision,merge}', $1::text::jsonb)", string(planned))
			}
			tm.Exec("update board set paused = false")
			tm.upgrade()

			if c.rewritten {
				tm.waitNewRevision(before)
				require.Equal(t, []string{"leaked.env", "page"}, paths(tm.diff(before.Key)))
				require.Equal(t, base, tm.work.Branches()["main"])
				return
			}
			require.Equal(t, before.Revision, tm.WaitStatus(before.Key, api.StatusDone).Revision)
			require.Equal(t, "page", tm.work.Git("diff", "--name-only", base, tm.work.Start("main")))
		})
	}
}
