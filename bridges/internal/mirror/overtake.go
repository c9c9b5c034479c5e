package mirror

import (
	"context"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// memoOvertaken is followed by the key of an update whose sender has written again since.
const memoOvertaken = "overtaken "

// overtake notes that a message has reached the board before earlier ones of its sender's.
func (s *session) overtake(ctx context.Context, u Update) error {
	waiting, _ := s.asides()
	for _, a := range waiting {
		if a.Update.From.ID == u.From.ID && a.Update.Message != u.Message && (u.aside == nil || a.Since.Before(u.aside.Since)) {
			if err := s.saveMemo(ctx, memoOvertaken+a.Update.Key, "yes"); err != nil {
				return err
			}
		}
	}
	return nil
}

// markIfOvertaken says in a message that it is older than its place, or an agent would obey an order that was taken back meanwhile.
func (s *session) markIfOvertaken(ctx context.Context, u Update, text string) (string, error) {
	if u.aside == nil {
		return text, nil
	}
	overtaken, err := s.memo(ctx, memoOvertaken+u.Key)
	if overtaken != "" {
		text = s.markLate(u, text)
	}
	return text, err
}

func (s *session) markLate(u Update, text string) string {
	return strings.TrimSpace(text + "\n\n" + s.say(lateMark(u.aside.Since.UTC().Format(time.TimeOnly))))
}

// missAnswer deals with a reply to an Ask that was answered while the reply waited. If its own sender did that, they have
// taken the reply back. It then wakes nobody, since the agent would take it for a correction.
func (s *session) missAnswer(ctx context.Context, u Update, ask string, reply *api.ChatSendInput) (takenBack bool, err error) {
	if u.aside == nil {
		return false, nil
	}
	answers, err := api.EventList.Call(ctx, s.socket,
		api.EventListInput{Task: reply.Task, Types: []api.EventType{api.EventAskAnswered}, Page: api.Page{Limit: api.MaxLimit}})
	at := slices.IndexFunc(answers.Items, func(e api.Event) bool { return e.Data.Ask.ID == ask })
	if at < 0 {
		return false, err
	}
	member, err := s.memberOf(ctx, u.From)
	if err != nil {
		return false, err
	}
	if answer := answers.Items[at]; answer.Actor != member || answer.At.Before(u.aside.Since) {
		reply.Text, err = s.markIfOvertaken(ctx, u, reply.Text)
		return false, err
	}
	reply.Text, reply.Answers, reply.Quiet = s.markLate(u, reply.Text), "", true
	return true, nil
}

func (s *session) keepTakenBack(ctx context.Context, u Update, reply api.ChatSendInput, record api.BridgeMessage) error {
	if _, err := s.chatRecorded(ctx, u, reply, record); err != nil {
		return err
	}
	return s.tell(ctx, u, words.New("room.voice_overtaken"))
}
