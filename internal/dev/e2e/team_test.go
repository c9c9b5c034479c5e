//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/server/servertest"
)

// team plays every role. It goes on after a rejection or an answer only if the
// conversation still holds the first prompt, that is, in a resumed session.
func team(r mockmodel.Request) mockmodel.Reply {
	prompt := r.Prompts[len(r.Prompts)-1]
	says := func(text string) bool { return strings.Contains(prompt, text) }
	resumed := len(r.Prompts) > 1 && strings.Contains(r.Prompts[0], "# Task ")
	submit := r.Call("task_submit", object{"result": "Done as asked."})
	switch {
	case r.Tool("task_review") != "" && says("+no header"):
		return r.Play(r.Call("task_review", object{"verdict": "reject", "comment": "The header row is missing."}))
	case r.Tool("task_review") != "":
		return r.Play(r.Call("task_review", object{"verdict": "approve"}))
	case r.Tool("task_submit") == "" && says("Which separator?"):
		return r.Play(mockmodel.Reply{Text: "That is for the owner to say."})
	case r.Tool("task_submit") == "":
		return r.Play(r.Call("task_plan", object{"status": "todo", "tasks": []object{
			{"ref": "writer", "title": "Write CSV", "capabilities": []string{"backend"}},
			{"ref": "docs", "title": "Document the format", "capabilities": []string{"frontend"}},
			{"ref": "button", "title": "Add the button", "capabilities": []string{"frontend"}, "depends_on": []string{"writer"}},
		}}), mockmodel.Reply{Text: "I planned three tasks."})
	case says("# Task WEB-1") && resumed && says("The header row is missing."):
		return r.Play(r.Shell("echo with header > writer.txt"), submit)
	case says("# Task WEB-1"):
		return r.Play(r.Write("writer.txt", "no header\n"), submit)
	case says("# Task WEB-2") && resumed && says("Semicolons, please"):
		return r.Play(r.Shell("echo semicolons >> format.txt"), submit)
	case says("# Task WEB-2"):
		return r.Play(r.Write("format.txt", "CSV\n"), r.Call("ask_create", object{"text": "Which separator?"}))
	default:
		return r.Play(r.Shell("cp writer.txt button.txt"), submit)
	}
}

func TestE2ETeamTurnsARequestIntoMergedWork(t *testing.T) {
	b := newBoard(t, 1)
	env := mockmodel.Script(team).Serve(t, "opencode").Env
	runner := b.runner(t.TempDir(), map[string]object{
		"architect": {"preset": "opencode", "env": env, "role": "architect"},
		"backend":   {"preset": "opencode", "env": env, "role": "coder", "capabilities": []string{"backend"}},
		"frontend":  {"preset": "opencode", "env": env, "role": "coder", "capabilities": []string{"frontend"}},
		"reviewer":  {"preset": "opencode", "env": env, "role": "reviewer"},
	})
	servertest.Do(t, b, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "@architect add CSV export"})

	ask := b.ask(runner)
	require.Equal(t, "Which separator?", ask.Text)
	b.until(runner, "the architect, who is asked first, has passed the question on", func() bool {
		return slices.ContainsFunc(b.runs("WEB-2"), func(run api.Run) bool { return run.Member == "architect" && run.EndReason != "" })
	})
	servertest.Do(t, b, api.AskAnswer, api.AskAnswerInput{Ask: ask.ID, Answer: "Semicolons, please"})

	for key, want := range map[string][]string{
		"WEB-1": {"reviewer reject", "reviewer approve"}, "WEB-2": {"reviewer approve"}, "WEB-3": {"reviewer approve"},
	} {
		var verdicts []string
		for _, review := range b.done(runner, key).Reviews {
			verdicts = append(verdicts, review.Member+" "+string(review.Verdict))
		}
		assert.Equal(t, want, verdicts, key)
	}
	assert.Len(t, servertest.Do(t, b, api.TaskList, api.TaskListInput{}).Items, 3)
	assert.Equal(t, "with header", b.repo.Git("show", "main:button.txt"), "the dependent task began from merged work")
	assert.Equal(t, "CSV\nsemicolons", b.repo.Git("show", "main:format.txt"), "the work before the question was kept")
	assert.Subset(t, strings.Fields(b.repo.Git("log", "--format=%an", "--no-merges", "main")), []string{"backend", "frontend"})
	chat := servertest.Do(t, b, api.EventList, api.EventListInput{Types: []api.EventType{api.EventMessage}}).Items
	assert.True(t, slices.ContainsFunc(chat, func(e api.Event) bool {
		return e.Actor == "architect" && e.Data.Text == "I planned three tasks."
	}), "the architect's answer is in the chat")
	b.until(runner, "a cost on every run", func() bool {
		return !slices.ContainsFunc(b.runs(""), func(run api.Run) bool { return run.Usage.CostUSD == nil || *run.Usage.CostUSD == 0 })
	})
}
