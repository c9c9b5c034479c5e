package prompt

import (
	"slices"

	"uix.su/teamboard/api"
)

// Adviser names the agent that a work run's question goes to before any person: whoever planned the
// task, or else the project's responder. It is empty if there is none, and for the planner's own questions.
func (b Brief) Adviser() string {
	if b.Run.Kind != api.RunWork || b.Task == nil {
		return ""
	}
	names := []string{b.Task.CreatedBy}
	for _, ancestor := range b.Ancestors {
		names = append(names, ancestor.CreatedBy)
	}
	if b.Project != nil {
		names = append(names, b.Project.Responder)
	}
	for _, name := range names {
		if name == b.Member.Name && b.Manager() {
			return ""
		}
		if slices.ContainsFunc(b.Team, func(m api.Member) bool { return m.Name == name && advises(m) }) {
			return name
		}
	}
	return ""
}

func advises(m api.Member) bool {
	return m.Kind == api.KindAgent && m.Level.AtLeast(api.LevelManager) && !m.Paused && slices.Contains(m.Takes, api.RunReply)
}

// Question returns the id of the Ask that a reply run's messages put to the agent, or "".
func Question(messages []api.Event) string {
	for _, m := range messages {
		if m.Type == api.EventAskCreated {
			return m.Data.Ask.ID
		}
	}
	return ""
}

// Answering reports whether the run is for another agent's question.
func (b Brief) Answering() bool { return Question(b.Messages) != "" }
