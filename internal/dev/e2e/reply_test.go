//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/server/servertest"
)

func TestE2EOpenCodeReadsWithGitAndRemembersItsQuestion(t *testing.T) {
	b := newBoard(t, 0)
	env := mockmodel.Script(func(r mockmodel.Request) mockmodel.Reply {
		if len(r.Prompts) > 1 && strings.Contains(r.Prompts[0], "add an export") {
			return mockmodel.Reply{Text: "I remember."}
		}
		return r.Play(r.Shell("git log --format='%H' | head -1"), r.Shell("git tag mine"),
			r.Call("ask_create", object{"text": "Which format? " + strings.Join(r.Results, "\n")}))
	}).Serve(t, "opencode").Env
	runner := b.runner(t.TempDir(), map[string]object{"architect": {"preset": "opencode", "role": "architect", "env": env}})
	servertest.Do(t, b, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "@architect add an export"})

	ask := b.ask(runner)
	assert.Equal(t, api.AskQuestion, ask.Kind)
	assert.Contains(t, ask.Text, b.repo.Git("rev-parse", "main"))
	assert.Contains(t, ask.Text, "rejected")
	servertest.Do(t, b, api.AskAnswer, api.AskAnswerInput{Ask: ask.ID, Answer: "CSV"})
	b.until(runner, "an answer from the same session", func() bool {
		events := servertest.Do(t, b, api.EventList, api.EventListInput{}).Items
		return slices.ContainsFunc(events, func(e api.Event) bool { return e.Data.Text == "I remember." })
	})
}
