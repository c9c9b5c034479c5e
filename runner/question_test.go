package runner_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestThePlannerIsAskedBeforeAPerson(t *testing.T) {
	tm := newTeam(t, unreviewed)
	architect := tm.hire("architect", runner.Agent{Role: "architect"}, api.MemberFields{Level: api.LevelManager})
	coder := tm.hire("coder", runner.Agent{})
	inbox := func() int { return servertest.Do(t, tm.Owner, api.InboxList, api.InboxListInput{}).Count }
	tm.say(api.ChatSendInput{Project: "WEB", Text: "@architect add CSV export"})
	tm.start()
	turn := architect.next("add CSV export")
	turn.call("task_create", args{"status": "todo", "title": "Encode"})
	turn.say("NO_REPLY")
	turn.end()

	coder.next("architect is asked first").finish("ask_create", args{"text": "Which separator?", "options": []string{"comma", "tab"}})
	turn = architect.next("Which separator?", "- tab", "`ask_answer`")
	assert.Zero(t, inbox())
	turn.call("ask_answer", args{"answer": "A comma."})
	turn.say("I have answered.")
	turn.end()

	coder.next("architect answered", "A comma.").finish("ask_create", args{"text": "May I buy a library?"})
	turn = architect.next("May I buy a library?")
	turn.say("That is for the owner. I would not.")
	turn.end()
	passed := tm.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAskUpdated }).Data.Ask
	assert.Empty(t, tm.heard("I would not.").Data.Wakes)
	assert.Equal(t, 1, inbox())
	tm.answer(*passed, "No.")

	coder.next("owner answered").finish("ask_create", args{"text": "May I delete the old data?", "for_person": true})
	assert.Empty(t, tm.asked("old data").To)
	assert.False(t, slices.ContainsFunc(tm.Events(api.EventMessage), func(e api.Event) bool { return e.Data.Text == "I have answered." }))
}
