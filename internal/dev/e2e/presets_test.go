//go:build e2e && agents

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/server/servertest"
)

func TestAgentsEachTakeATask(t *testing.T) {
	if !mockmodel.Offline(t) {
		return
	}
	for _, preset := range []string{"opencode", "opencode2", "claude", "codex", "gemini", "deepseek", "qwen", "pi", "copilot", mockmodel.ArchivedCodex} {
		t.Run(preset, func(t *testing.T) {
			program := mockmodel.Script(func(r mockmodel.Request) mockmodel.Reply {
				return r.Play(r.Shell("echo hello > hello.txt"), r.Call("task_submit", object{"result": "Written by " + r.Model}))
			}).Serve(t, preset)
			b := newBoard(t, 0)
			runner := b.runner(t.TempDir(), map[string]object{
				"coder": {"preset": program.Preset, "model": program.Model, "env": program.Env, "access": "read-write"}})
			key := servertest.Do(t, b, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Greet", Status: api.StatusTodo}).Key

			ask := b.ask(runner)
			assert.Equal(t, api.AskPermission, ask.Kind)
			assert.Contains(t, ask.Text, "echo hello > hello.txt")
			servertest.Do(t, b, api.AskAnswer, api.AskAnswerInput{Ask: ask.ID, Answer: api.Allow})

			assert.Equal(t, "Written by "+program.Served, b.done(runner, key).Result)
			assert.Equal(t, "hello", b.repo.Git("show", "main:hello.txt"))
		})
	}
}
