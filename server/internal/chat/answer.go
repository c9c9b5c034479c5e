package chat

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/run"
)

// Remark keeps words that did not settle an Ask, as a message in its task's thread, or its project's if it has several.
func Remark(ctx context.Context, tx *call.Tx, a api.Ask, text string) (api.Event, error) {
	message := api.Event{Type: api.EventMessage, Data: api.EventData{Text: text}}
	setting, err := place(ctx, tx, api.ChatSendInput{Project: a.Project, Task: a.Task}, &message)
	if err != nil {
		return message, err
	}
	message.Data.Mentions, message.Data.Wakes = address(tx, message, setting)
	return postCounted(ctx, tx, message)
}

// PassOnAnswer sends the answer to a reply run's question to the asker as a message, since no task comes back with it.
func PassOnAnswer(ctx context.Context, tx *call.Tx, a api.Ask) error {
	origin, inReply, err := askedInReply(ctx, tx, a)
	if err != nil || !inReply {
		return err
	}
	_, err = post(ctx, tx, api.Event{
		Type: api.EventMessage, Project: a.Project, Task: a.Task,
		Data: api.EventData{Text: quotation(a) + a.Answer, Answers: a.ID, Mentions: []string{a.From}, Wakes: []string{a.From}},
	}, origin)
	return err
}

// askedInReply reports a reply run's question, and the origin that its answer counts against. A person's answer is one itself.
func askedInReply(ctx context.Context, tx *call.Tx, a api.Ask) (origin string, inReply bool, err error) {
	if a.Kind != api.AskQuestion || a.Run == "" {
		return "", false, nil
	}
	asked, err := run.Find(ctx, tx, a.Run)
	if tx.Actor.Person() {
		asked.Origin = ""
	}
	return asked.Origin, asked.Kind == api.RunReply, err
}

func quotation(a api.Ask) string {
	return "> " + strings.ReplaceAll(call.Clip(a.Text, 2000), "\n", "\n> ") + "\n\n"
}

// rewordAnswer changes an answer in its Ask and its event. either is that event, or the message that passed
// it on. It returns the one of the two that agents were given, as it was and as it is to be stored.
func rewordAnswer(ctx context.Context, tx *call.Tx, either api.Event, text string) (old, next api.Event, err error) {
	answered, message, err := AnswerEvents(ctx, tx, either)
	if err != nil {
		return old, next, err
	}
	a, err := ask.Reword(ctx, tx, *answered.Data.Ask, strings.TrimPrefix(text, quotation(*answered.Data.Ask)))
	if err != nil {
		return old, next, err
	}
	old, next = answered, answered
	if next.Data.Ask = &a; message == nil {
		return old, next, nil
	}
	err = feed.Rewrite(tx.Tx, next)
	old, next = *message, *message
	next.Data.Text = quotation(a) + a.Answer
	return old, next, err
}

// AnswerEvents takes an answer or the message that passed it on, and finds the other as its nearest neighbour of that type, since one write stored them both.
func AnswerEvents(ctx context.Context, tx *call.Tx, either api.Event) (answered api.Event, message *api.Event, err error) {
	wanted, span := api.EventMessage, feed.Span{After: either.Seq, Limit: 1}
	if either.Type == api.EventMessage {
		wanted, span = api.EventAskAnswered, feed.Span{Before: either.Seq, NewestFirst: true, Limit: 1}
	}
	found, _, err := feed.Read(ctx, tx, feed.Filter{Types: []api.EventType{wanted}}, span)
	switch {
	case err != nil || len(found) == 0 || askOf(found[0]) != askOf(either):
		return either, nil, err
	case either.Type == api.EventMessage:
		return found[0], &either, nil
	}
	return either, &found[0], nil
}

// askOf names the Ask that a message or an answer's event answers, if any.
func askOf(e api.Event) string {
	if e.Data.Ask != nil {
		return e.Data.Ask.ID
	}
	return e.Data.Answers
}

func wordsOf(e api.Event) string {
	if e.Data.Ask != nil {
		return e.Data.Ask.Answer
	}
	return e.Data.Text
}
