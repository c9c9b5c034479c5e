package chat

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/delivery"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

func (r rules) send(ctx context.Context, tx *call.Tx, in api.ChatSendInput) (api.Event, error) {
	if strings.TrimSpace(in.Text) == "" && len(in.Attachments) == 0 {
		return api.Event{}, words.Invalid("text", "input.blank")
	}
	if in.Quiet && in.OnBehalfOf == "" && tx.Actor.Kind != api.KindBridge {
		return api.Event{}, words.New("chat.quiet_for_bridges").Refusal(api.CodeForbidden, "quiet")
	}
	message := api.Event{Type: api.EventMessage, Data: api.EventData{Text: in.Text, ReplyTo: in.ReplyTo}}
	if tx.Actor.Guest {
		message.Data.Guest = cmp.Or(in.Guest, in.OnBehalfOf)
	}
	setting, err := place(ctx, tx, in, &message)
	if err != nil {
		return api.Event{}, err
	}
	// Such a reply may well repeat what was deleted, and nobody would be shown it.
	if setting.answersDeleted {
		return api.Event{}, words.New("erase.reply_to").Refusal(api.CodeNotFound, "reply_to")
	}
	if message.Data.Attachments, err = task.FindFiles(ctx, tx, "attachments", message.Project, in.Attachments); err != nil {
		return api.Event{}, err
	}
	question, err := questionOf(ctx, tx, in, setting)
	if err != nil {
		return api.Event{}, err
	}
	if message.Data.Voice, err = r.voiceOf(tx, in, message.Data.Attachments, question.ID); err != nil {
		return api.Event{}, err
	}
	switch {
	case message.Data.Voice != nil:
	case in.Answers != "":
		if answered, err := r.answerTyped(ctx, tx, question, in); err != nil || answered.Seq != 0 {
			return answered, err
		}
	case !setting.toRecording:
		setting.asker = "" // Programs rely on a typed reply to an Ask's event being a message like any other.
	}
	if message.Data.Mentions, message.Data.Wakes = address(tx, message, setting); in.Quiet {
		message.Data.Wakes = nil
	}
	if voice := message.Data.Voice; voice != nil && voice.Held {
		return r.postHeld(ctx, tx, message)
	}
	return postCounted(ctx, tx, message)
}

// postCounted lets an agent's message wake only as many as its origin has room for.
func postCounted(ctx context.Context, tx *call.Tx, message api.Event) (api.Event, error) {
	if tx.Actor.Kind != api.KindAgent || len(message.Data.Wakes) == 0 {
		return post(ctx, tx, message, "")
	}
	origin, allowed, err := countWakes(ctx, tx, message, len(message.Data.Wakes))
	if err != nil {
		return api.Event{}, err
	}
	message.Data.Wakes = message.Data.Wakes[:allowed]
	return post(ctx, tx, message, origin)
}

// setting is what a message is written into.
type setting struct {
	// repliedTo wrote the message that it answers, and holder holds the task of its thread.
	repliedTo, holder string
	// author submitted that task, if it is in review or done.
	author string
	// answersDeleted says that the message which it answers has been erased.
	answersDeleted bool
	// ask is the Ask whose event it answers, or to which its author's earlier recording was a reply.
	ask string
	// asker has had the answer to that Ask already, and so needs to hear what a person adds.
	asker string
	// toRecording says that it answers a voice message.
	toRecording bool
}

// place sets the message's project and task. A reply that names neither stays in its thread.
func place(ctx context.Context, tx *call.Tx, in api.ChatSendInput, message *api.Event) (s setting, err error) {
	if message.Project, err = tx.ProjectFilter(in.Project); err != nil {
		return s, err
	}
	if in.ReplyTo != 0 {
		earlier, err := FindEvent(ctx, tx, in.ReplyTo)
		if err != nil {
			return s, err
		}
		if in.Task == "" && (message.Project == "" || message.Project == earlier.Project) {
			message.Project, in.Task = earlier.Project, earlier.Task
		}
		s.answersDeleted, s.toRecording = earlier.Type == api.EventErased, earlier.Data.Voice != nil
		if s.ask, s.asker, err = askBehind(ctx, tx, earlier); err != nil {
			return s, err
		}
		if earlier.Type == api.EventMessage || earlier.Type == api.EventMessageEdited {
			s.repliedTo = earlier.Actor
		}
	}
	if in.Task == "" {
		return s, nil
	}
	t, err := task.Open(tx).Find(ctx, in.Task)
	if err != nil {
		return s, err
	}
	if message.Project != "" && message.Project != t.Project {
		return s, words.Invalid("project", "chat.task_elsewhere", "task", t.Key, "project", t.Project)
	}
	message.Project, message.Task, s.holder = t.Project, t.Key, t.Holder
	if t.Status() == api.StatusInReview || t.Status() == api.StatusDone {
		s.author = t.LastHolder
	}
	return s, nil
}

// personOrigin starts the origin that a person's message is.
const personOrigin = "message "

// Origin names the origin of the work that a person's message leads to.
func Origin(seq int64) string { return personOrigin + strconv.FormatInt(seq, 10) }

// post stores a message and queues it for the agents that it wakes. With no origin, it is one itself.
func post(ctx context.Context, tx *call.Tx, message api.Event, origin string) (api.Event, error) {
	message, err := tx.Append(ctx, message)
	if err != nil || len(message.Data.Wakes) == 0 {
		return message, err
	}
	return message, delivery.Add(ctx, tx, message, cmp.Or(origin, Origin(message.Seq)))
}

func steer(ctx context.Context, tx *call.Tx, in api.RunSteerInput) (api.Run, error) {
	live, err := run.FindLive(ctx, tx, in.Run)
	if err != nil {
		return api.Run{}, err
	}
	if live.Kind == api.RunCheck || live.Member == tx.Actor.Name || tx.Roster.Members[live.Member].Kind != api.KindAgent {
		return api.Run{}, words.Refuse(api.CodeConflict, "run.cannot_steer")
	}
	message := api.Event{
		Type: api.EventMessage, Project: live.Project, Task: live.Task,
		Data: api.EventData{Text: in.Text, Steer: live.ID, Mentions: []string{live.Member}, Wakes: []string{live.Member}},
	}
	if tx.Actor.Kind == api.KindAgent {
		if err := budget.CountWake(ctx, tx, live.Origin, live.Project); err != nil {
			return api.Run{}, err
		}
	}
	_, err = post(ctx, tx, message, live.Origin)
	return live.Run, err
}
