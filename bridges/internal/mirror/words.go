package mirror

import (
	"cmp"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// say words a phrase in the room's language.
func (s *session) say(says words.Phrase) string { return s.Dialect.word(says, s.settings().Language) }

func (s *session) wordRefusal(refusal *api.Error) string {
	return s.say(words.New("room.refusal", "reason", words.Reader{Language: s.settings().Language, Person: true}.Word(refusal).Detail))
}

// called words a status or a type of event. One that a newer tracker added stays as it is.
func (s *session) called(code string) string { return s.say(words.Stored("room."+code, nil, code)) }

// choice words an answer that the tracker defines, and leaves any other as it is.
func (s *session) choice(ask api.Ask, option string) string {
	key := "room.choice_" + option
	if option == "cancel" && ask.TaskCount > 1 {
		key += "_all"
	}
	if says := words.New(key); says.Known() && (ask.From == "" || ask.Kind == api.AskPermission) {
		return s.say(says)
	}
	return option
}

// hold words a wait in the inbox.
func (s *session) hold(wait api.Wait) string {
	switch {
	case wait.Code == api.WaitPaused:
		return s.say(words.New("room.held_paused", "name", cmp.Or(wait.Subject, s.say(words.New("room.whole_team")))))
	case wait.Code == api.WaitBudget:
		return s.say(words.New("room.held_budget", "name", wait.Subject))
	case wait.Code == api.WaitCallback:
		return s.say(words.New("room.held_callback", "name", wait.Subject))
	case wait.Code == api.WaitStopped:
		return s.say(words.New("room.held_stopped", "name", wait.Subject))
	case wait.Code == api.WaitElsewhere:
		return s.say(words.New("room.held_other"))
	case wait.Subject == string(api.StatusBacklog):
		return s.say(words.New("room.held_backlog", "task", wait.Task))
	}
	return s.say(words.New("room.held_yours", "task", wait.Task))
}

var permissionWords = map[string]string{
	"allow": api.Allow, "yes": api.Allow, "да": api.Allow, "разрешить": api.Allow, "разрешаю": api.Allow,
	"deny": api.Deny, "no": api.Deny, "нет": api.Deny, "запретить": api.Deny, "запрещаю": api.Deny,
}

var inboxSigns = map[api.InboxKind]string{api.InboxPermission: "🔐", api.InboxQuestion: "❓", api.InboxStuck: "🚧",
	api.InboxPlan: "🗺", api.InboxReview: "👀", api.InboxRejected: "↩️", api.InboxMention: "💬", api.InboxAssigned: "📌"}
