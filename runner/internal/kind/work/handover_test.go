package work

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/transcript"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestHandoverWaitsOnlyWhileASaveMayCome(t *testing.T) {
	s := servertest.New(t)
	remote, _ := gittest.Seeded(t)
	s.Project("WEB", api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: remote.Path})})
	agent := s.Member("coder", api.KindAgent, api.MemberFields{})
	step := func(status string) api.Entry { return api.Entry{Kind: api.EntryTool, ID: lastSaveID, Status: status} }
	for name, c := range map[string]struct {
		entries []api.Entry
		waits   time.Duration
		late    bool
	}{
		"no runner":         {nil, quietPatience, false},
		"a silent runner":   {[]api.Entry{{Kind: api.EntryPrompt}}, noticePatience, true},
		"a save that hangs": {[]api.Entry{step(saving)}, savePatience, true},
		"a save":            {[]api.Entry{step(saving), step(saved)}, 0, false},
		"a failed save":     {[]api.Entry{step(unsaved)}, 0, true},
	} {
		t.Run(name, func(t *testing.T) {
			take := api.TaskTakeInput{Task: s.Todo("WEB", name, api.TaskFields{}).Key}
			own := api.RunWrite{Run: servertest.Do(t, agent, api.TaskTake, take).Run.ID}
			servertest.Do(t, agent, api.RunAppend, api.RunAppendInput{RunWrite: own, Entries: append([]api.Entry{}, c.entries...)})
			stopped := servertest.Do(t, s.Owner, api.RunStop, api.RunStopInput{RunWrite: own})
			next := &run.Run{Run: *servertest.Do(t, agent, api.TaskTake, take).Run}
			next.Transcript = transcript.New(agent, next.ID, mask.New(), slog.Default())
			defer func() { assert.NoError(t, next.Transcript.Close(t.Context())) }()

			left := min(c.waits, 2*handoverPoll)
			next.StartedAt = stopped.EndedAt.Add(c.waits - left)
			var slept time.Duration
			h, err := awaitHandover(t.Context(), agent, next, func(_ context.Context, d time.Duration) bool { slept += d; return true })
			require.NoError(t, err)
			assert.Equal(t, left, slept)
			assert.Equal(t, c.late, len(h.late) == 1)
		})
	}
}
