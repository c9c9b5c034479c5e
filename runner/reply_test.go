package runner_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestArchitectAnswersAndPlans(t *testing.T) {
	tm := newTeam(t, unreviewed)
	architect := tm.hire("architect", runner.Agent{Role: "architect"}, api.MemberFields{Level: api.LevelManager})
	coder := tm.hire("coder", runner.Agent{})
	tm.say(api.ChatSendInput{Project: "WEB", Text: "People want spreadsheets."})
	request := tm.say(api.ChatSendInput{Project: "WEB", Text: "@architect add CSV export"})
	tm.start()

	turn := architect.next("People want spreadsheets.", "add CSV export", "coder (agent)")
	readme, err := os.ReadFile(filepath.Join(turn.Dir, "README.md"))
	require.NoError(t, err)
	assert.Equal(t, "# Web\n", string(readme))
	assert.NotEmpty(t, turn.try(move{Verb: "write", Name: "README.md", Text: "mine"}).Err)
	turn.call("task_plan", args{"status": "todo", "tasks": []args{{"ref": "a", "title": "Encode"}, {"ref": "b", "title": "Download", "depends_on": []string{"a"}}}})
	turn.say("Planned two tasks.")
	turn.end()
	answer := tm.heard("Planned two tasks.")
	assert.Equal(t, []any{"architect", "WEB", request.Seq}, []any{answer.Actor, answer.Project, answer.Data.ReplyTo})

	// A busy agent still answers, and only once when it has spoken by itself.
	working := coder.next("Encode")
	tm.say(api.ChatSendInput{Text: "@coder how is it going?"})
	turn = coder.next("how is it going?", "WEB: WEB")
	turn.call("chat_send", args{"text": "Halfway."})
	turn.say("I have answered.")
	turn.end()
	working.submit("RFC 4180.")
	coder.next("Download", "RFC 4180.").submit("Done.")
	tm.WaitStatus("WEB-2", api.StatusDone)
	tm.eventually("every run ends", func() bool { return len(tm.Events(api.EventRunEnded)) == 4 })
	assert.Len(t, tm.Events(api.EventMessage), 5)
	assert.Empty(t, architect.turns)
}

func TestAnAgentThatDiedAfterItsAnswerIsToldOfIt(t *testing.T) {
	tm := newTeam(t, unreviewed)
	architect := tm.hire("architect", runner.Agent{Role: "architect"}, api.MemberFields{Level: api.LevelManager})
	tm.say(api.ChatSendInput{Project: "WEB", Text: "@architect add CSV export"})
	tm.start()

	turn := architect.next("add CSV export")
	assert.NotContains(t, turn.Prompt, "already replied")
	turn.call("chat_send", args{"text": "Planned two tasks."})
	turn.send(move{Verb: "crash"})
	turn = architect.next("add CSV export", "Planned two tasks.", "You have already replied")
	turn.say("NO_REPLY")
	turn.end()
	tm.eventually("both runs end", func() bool { return len(tm.Events(api.EventRunEnded)) == 2 })
	assert.Len(t, tm.Events(api.EventMessage), 2)
}

func TestIdleOrPausedTeamSendsNoPrompts(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	tm.start()
	tm.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected })
	tm.say(api.ChatSendInput{Project: "WEB", Text: "Good morning."})
	servertest.Do(t, tm.Owner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Some day"})
	servertest.Do(t, tm.Owner, api.BoardUpdate, api.BoardUpdateInput{Paused: api.Set(true)})
	key := tm.todo("Now")
	tm.say(api.ChatSendInput{Text: "@coder are you there?"})
	servertest.Do(t, tm.Owner, api.BoardUpdate, api.BoardUpdateInput{Paused: api.Set(false)})

	for range 2 {
		if turn := coder.next(); filepath.Base(turn.Dir) == key {
			turn.submit("Done.")
		} else {
			turn.say("Yes, @coder is here.")
			turn.end()
		}
	}
	tm.eventually("both runs end", func() bool { return len(tm.Events(api.EventRunEnded)) == 2 })
	started, resumed := tm.Events(api.EventRunStarted), tm.Events(api.EventBoardUpdated)[1]
	require.Len(t, started, 2)
	assert.Greater(t, started[0].Seq, resumed.Seq)
	assert.Empty(t, tm.heard("is here").Data.Wakes)
	assert.Empty(t, coder.turns)
}

func TestEchoingAgentsStop(t *testing.T) {
	tm := newTeam(t, unreviewed)
	servertest.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{MaxWakes: api.Set(2)}})
	ping, pong := tm.hire("ping", runner.Agent{}), tm.hire("pong", runner.Agent{})
	tm.say(api.ChatSendInput{Project: "WEB", Text: "@ping begin"})
	tm.start()
	for i, text := range []string{"@pong one", "@ping two", "@pong three"} {
		turn := []*puppet{ping, pong}[i%2].next()
		turn.say(text)
		turn.end()
	}
	assert.Empty(t, tm.heard("@pong three").Data.Wakes)
	assert.NotEmpty(t, tm.Events(api.EventNotice))
}
