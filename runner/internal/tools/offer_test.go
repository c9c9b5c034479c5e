package tools

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/tooltest"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/role"
)

func list(t *testing.T, run api.Run, level api.Level) tooltest.Tools {
	endpoint, err := Serve(t.Context(), Options{Run: run, Level: level, Token: "token"})
	require.NoError(t, err)
	defer endpoint.Close()
	return tooltest.List(t, endpoint.URL, "token")
}

// fullBrief reaches the lines of the templates that only some runs get.
func fullBrief(run api.Run, level api.Level) prompt.Brief {
	long := strings.Repeat("output\n", 5000)
	files := &[]api.DiffFile{{Path: "go.sum", Generated: true}}
	siblings := make([]api.Task, 100)
	return prompt.Brief{
		Member: api.Member{Name: "agent", Level: level}, Run: run, Timeout: time.Hour, Project: &api.Project{MaxAttempts: 3},
		Task: &api.TaskDetail{Task: api.Task{Key: "WEB-2", Parent: "WEB-1", Revision: "new"}, Reviews: []api.Review{{Member: "agent", Revision: "old"}},
			Checks: []api.Check{{State: api.CheckFail, Output: long}, {State: api.CheckFail, Output: long, Evidence: []api.File{{Path: prompt.CheckLogName}}}}},
		Ancestors: []api.TaskDetail{{Children: siblings}}, Dependencies: []api.TaskDetail{{}},
		Library: prompt.Library{Documents: []api.File{{}}, Skills: []prompt.Skill{{}}, More: true, MoreSkills: true},
		Diff:    &api.Diff{Files: files},
	}
}

func TestWhatAModelIsToldToSendIsValid(t *testing.T) {
	roles := map[api.RunKind][]string{api.RunWork: {"coder", "architect", "researcher"}, api.RunReview: {"reviewer"},
		api.RunReply: {"coder", "architect", "researcher", "reviewer"}}
	for kind, names := range roles {
		for _, level := range []api.Level{api.LevelWorker, api.LevelManager} {
			for _, git := range []*api.RunGit{nil, {}} {
				run := api.Run{Kind: kind, Project: "WEB", Task: "WEB-2", Git: git}
				t.Run(fmt.Sprint(kind, " ", level, " ", git != nil), func(t *testing.T) {
					tools := list(t, run, level)
					tools.RequirePlain(t)
					texts := []string{prompt.Reminder(kind), prompt.Unread([]api.Event{{}})}
					for _, name := range names {
						loaded, err := role.Load(name)
						require.NoError(t, err)
						texts = append(texts, loaded.Prompt)
					}
					first, later := fullBrief(run, level), fullBrief(run, level)
					later.Since, later.Rework = time.Now(), later.Diff
					for _, brief := range []prompt.Brief{first, later} {
						text, err := brief.Text()
						require.NoError(t, err)
						texts = append(texts, strings.ReplaceAll(text, "`tracker`", "tracker"))
					}
					for _, text := range texts {
						assert.Empty(t, tools.Faults(text))
					}
				})
			}
		}
	}
}

func TestOnlyTheRunForAQuestionCanAnswerIt(t *testing.T) {
	run := api.Run{Kind: api.RunReply, Project: "WEB", Task: "WEB-2"}
	brief := fullBrief(run, api.LevelManager)
	brief.Messages = []api.Event{{Type: api.EventAskCreated, Data: api.EventData{Ask: &api.Ask{ID: "ask_1"}}}}
	text, err := brief.Text()
	require.NoError(t, err)
	text = strings.ReplaceAll(text, "`tracker`", "tracker")
	assert.NotEmpty(t, list(t, run, api.LevelManager).Faults(text))

	endpoint, err := Serve(t.Context(), Options{Run: run, Level: api.LevelManager, Token: "token", Question: "ask_1"})
	require.NoError(t, err)
	defer endpoint.Close()
	assert.Empty(t, tooltest.List(t, endpoint.URL, "token").Faults(text))
	assert.NotContains(t, endpoint.Tools, "ask_create")
}

func TestTheRunnersRefusalsAndRemarksAreValid(t *testing.T) {
	tools := list(t, api.Run{Kind: api.RunWork, Project: "WEB", Git: &api.RunGit{}}, api.LevelWorker)
	for _, dir := range []string{".", "../checkout", "../workspace", "../kind/work"} {
		for _, text := range tooltest.Sentences(t, dir) {
			assert.Empty(t, tools.Faults(text), text)
		}
	}
}
