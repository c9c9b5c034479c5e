package overview_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

func TestInsightsCompareModels(t *testing.T) {
	b := newBoard(t)
	before := servertest.Do(t, b.Owner, api.BoardInsights, api.BoardInsightsInput{})
	require.Empty(t, before.Models, "no runner has named a program")
	work := func(task, program, model string, cost float64, verdict api.Verdict) {
		run, agent := b.take(task), api.RunAgent{Program: program, Model: model, RunnerVersion: "v2"}
		servertest.Do(t, b.coder, api.RunAppend, api.RunAppendInput{RunWrite: run, Entries: []api.Entry{}, Agent: &agent})
		servertest.Do(t, b.coder, api.RunAppend, api.RunAppendInput{RunWrite: run, Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: &cost}})
		b.review(servertest.Do(t, b.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: run, Result: "Done"}), verdict)
		require.Equal(t, &agent, servertest.Do(t, b.Owner, api.RunGet, api.RunInput{Run: run.Run}).Agent)
	}
	hard := b.Todo("WEB", "Hard", api.TaskFields{}).Key
	work(hard, "claude", "haiku", 0.25, api.Reject)
	work(hard, "claude", "haiku", 0.25, api.Reject)
	work(hard, "claude", "opus", 2, api.Approve)
	work(b.Todo("WEB", "Plain", api.TaskFields{}).Key, "own", "", 1, api.Approve)
	work(b.Todo("WEB", "Deploy", api.TaskFields{}).Key, api.ProgramCommand, "", 0, api.Approve)

	after := servertest.Do(t, b.Owner, api.BoardInsights, api.BoardInsightsInput{})
	for i := range after.Models {
		after.Models[i].CycleSeconds = 0
	}
	require.Equal(t, []api.ModelFigures{
		{Program: "claude", Model: "haiku", Figures: api.Figures{Runs: 2, Submitted: 2, Rejected: 2, CostUSD: 0.5}},
		{Program: "claude", Model: "opus", Figures: api.Figures{Runs: 1, Submitted: 1, Done: 1, CostUSD: 2}},
		{Program: "own", Figures: api.Figures{Runs: 1, Submitted: 1, Done: 1, CostUSD: 1}},
	}, after.Models)
	require.Equal(t, before.Total.Runs+5, after.Total.Runs)
	require.Equal(t, before.Total.Done+3, after.Total.Done)
	require.Empty(t, servertest.Do(t, b.Owner, api.BoardInsights, api.BoardInsightsInput{Project: "HR"}).Models)
}
