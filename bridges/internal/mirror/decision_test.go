package mirror

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
)

func TestAnAskNamesItsTasks(t *testing.T) {
	seven := strings.Fields("WEB-1 WEB-2 WEB-3 WEB-4 WEB-5 WEB-6 WEB-7")
	for name, c := range map[string]struct {
		ask                    api.Ask
		heading, inbox, cancel string
	}{
		"one task":     {api.Ask{Task: "WEB-1", Tasks: seven[:1], TaskCount: 1}, "WEB-1", "WEB-1", "Cancel the task"},
		"two tasks":    {api.Ask{Tasks: seven[:2], TaskCount: 2}, "WEB-1, WEB-2", "WEB-1 and 1 more", "Cancel these tasks"},
		"thousands":    {api.Ask{Tasks: seven, TaskCount: 3000}, "WEB-1, WEB-2, WEB-3, WEB-4, WEB-5 and 2995 more", "WEB-1 and 2999 more", "Cancel these tasks"},
		"only project": {api.Ask{}, "WEB", "WEB", "Cancel the task"},
	} {
		t.Run(name, func(t *testing.T) {
			s, ask := &session{}, c.ask
			ask.ID, ask.Project, ask.Text, ask.Options = "a1", "WEB", "Stuck.", []string{"cancel"}
			card := s.askCard(ask)
			assert.Equal(t, "🚧 The board needs a decision · "+c.heading+"\nStuck.\nChoose an answer, or mend the cause. Other words only go to the chat.", card.text.String())
			assert.Equal(t, []Button{{Label: c.cancel, Data: "0"}}, card.buttons)
			assert.Equal(t, []api.BridgeMessage{{Project: "WEB", Task: ask.Task, Subject: "ask a1"}}, card.about)
			assert.Equal(t, "🚧 "+c.inbox+" Stuck.", s.inboxLine(api.InboxItem{Kind: api.InboxStuck, Ask: &ask}).String())
		})
	}
}

func TestAnUpdatedAskIsNeitherPostedNorClosed(t *testing.T) {
	assert.False(t, callsPeople(api.Event{Type: api.EventAskUpdated, Data: api.EventData{Ask: &api.Ask{State: api.AskOpen, TaskCount: 2}}}))
	for _, types := range [][]api.EventType{talkTypes, outcomeTypes, routineTypes} {
		assert.NotContains(t, types, api.EventAskUpdated)
	}
	for state, settled := range map[string]bool{api.AskOpen: false, api.AskAnswered: true, api.AskExpired: true} {
		assert.Equal(t, settled, settlesDecision(api.Event{Data: api.EventData{Ask: &api.Ask{State: state}}}), state)
	}
}
