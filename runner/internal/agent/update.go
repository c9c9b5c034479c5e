package agent

import (
	"encoding/json"
	"strings"

	"uix.su/teamboard/api"
)

// update is a session/update, read loosely so that an agent's novelty costs
// one field and not the message.
type update struct {
	Type    string `json:"sessionUpdate"`
	Content struct {
		Text string `json:"text"`
	} `json:"content"`
	Entries []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"entries"`
	Cost struct {
		Amount   float64 `json:"amount"`
		Currency string  `json:"currency"`
	} `json:"cost"`
	Meta struct {
		// Usage is how Qwen reports each answer of its model.
		Usage tokens `json:"usage"`
		Codex struct {
			ThreadStatus struct{ Type string }
		}
	} `json:"_meta"`
}

func (s *Session) update(params json.RawMessage) {
	var notification struct {
		Update json.RawMessage `json:"update"`
	}
	var u update
	_ = json.Unmarshal(params, &notification)
	_ = json.Unmarshal(notification.Update, &u)

	s.mu.Lock()
	t, open := s.turn, s.id != ""
	s.mu.Unlock()
	switch {
	case u.Type == "usage_update" && open && u.Cost.Currency == "USD":
		s.reportUsage(func(m *meter) { m.setTotal(u.Cost.Amount) })
	case t == nil:
		// Outside a turn this is history, which session/load replays.
	case u.Type == "agent_message_chunk" && u.Content.Text != "":
		s.addTurnText(t, u.Content.Text)
		s.emit(api.Entry{Kind: api.EntryText, Text: u.Content.Text})
	case u.Type == "agent_message_chunk":
		// Its input includes what was cached.
		s.reportUsage(func(m *meter) { m.addTokens(tokens{Input: u.Meta.Usage.Input, Output: u.Meta.Usage.Output}, false) })
	case u.Meta.Codex.ThreadStatus.Type != "":
		s.mu.Lock()
		t.failed = u.Meta.Codex.ThreadStatus.Type == "systemError"
		s.mu.Unlock()
	case u.Type == "agent_thought_chunk" && u.Content.Text != "":
		s.emit(api.Entry{Kind: api.EntryThought, Text: u.Content.Text})
	case u.Type == "tool_call" || u.Type == "tool_call_update":
		if entry, changed := s.track(t, notification.Update); changed {
			s.emit(entry)
		}
	case u.Type == "plan":
		s.emit(api.Entry{Kind: api.EntryPlan, Text: u.checklist()})
	}
}

func (s *Session) addTurnText(t *turn, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.messageOver {
		t.message.Reset()
		t.messageOver = false
	}
	t.lastPiece = text
	if t.message.Len() <= maxText {
		t.message.WriteString(text)
	}
}

func (u update) checklist() string {
	lines := make([]string, len(u.Entries))
	for i, step := range u.Entries {
		lines[i] = "- [ ] " + step.Content
		if step.Status == "completed" {
			lines[i] = "- [x] " + step.Content
		}
	}
	return strings.Join(lines, "\n")
}
