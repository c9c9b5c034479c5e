package chat

import (
	"cmp"
	"context"
	"path"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task"
)

// askBehind returns the Ask that a reply to an event is about, and its asker if it has been answered.
// Whoever replies to their own spoken answer is trying again, or correcting it.
func askBehind(ctx context.Context, tx *call.Tx, earlier api.Event) (id, asker string, err error) {
	if earlier.Data.Ask != nil {
		id = earlier.Data.Ask.ID
	} else if earlier.Data.Voice != nil && earlier.Actor == tx.Actor.Name {
		id = earlier.Data.Voice.Ask
	}
	if id == "" || !tx.Actor.Person() {
		return "", "", nil
	}
	asks, err := ask.Load(ctx, tx, []string{id})
	if len(asks) == 0 || !tx.Actor.Sees(asks[0].Project) {
		return "", "", err
	}
	if asks[0].State == api.AskAnswered {
		asker = asks[0].From
	}
	return id, asker, nil
}

// questionOf returns the open Ask that a person's message names or replies to. It is empty if there is none.
func questionOf(ctx context.Context, tx *call.Tx, in api.ChatSendInput, s setting) (api.Ask, error) {
	id := cmp.Or(in.Answers, s.ask)
	if id == "" || !tx.Actor.Person() {
		return api.Ask{}, nil
	}
	a, err := ask.Find(ctx, tx, id)
	if a.State != api.AskOpen {
		return api.Ask{}, err
	}
	return a, err
}

// answerTyped makes a message the answer to a member's open question. The event is empty if it has to stay a message.
func (r rules) answerTyped(ctx context.Context, tx *call.Tx, a api.Ask, in api.ChatSendInput) (api.Event, error) {
	if a.Kind != api.AskQuestion || a.From == "" {
		return api.Event{}, nil
	}
	files, err := task.FindFiles(ctx, tx, "attachments", a.Project, in.Attachments)
	if err != nil {
		return api.Event{}, err
	}
	if a.Seq, err = r.answer(ctx, tx, a.ID, namingFiles(in.Text, files)); err != nil || a.Seq == 0 {
		return api.Event{}, err
	}
	if err := passOnFiles(ctx, tx, a, files); err != nil {
		return api.Event{}, err
	}
	return FindEvent(ctx, tx, a.Seq)
}

// namingFiles adds the names of an answer's files to its words, so that whoever reads only the Ask looks for them.
func namingFiles(text string, files []api.File) string {
	if len(files) == 0 {
		return text
	}
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = strings.ReplaceAll(path.Base(f.Path), "@", "@\u2060") // it must not mention anybody
	}
	return strings.TrimSpace(text + "\n\n📎 " + strings.Join(names, ", "))
}

// passOnFiles puts an answer's files into the Ask's thread, as a reply to the words at a.Seq. A task's next run finds them there,
// and the asker in a reply run is given them together with the answer.
func passOnFiles(ctx context.Context, tx *call.Tx, a api.Ask, files []api.File) error {
	if len(files) == 0 {
		return nil
	}
	message := api.Event{Type: api.EventMessage, Project: a.Project, Task: a.Task, Data: api.EventData{ReplyTo: a.Seq, Attachments: files}}
	origin, inReply, err := askedInReply(ctx, tx, a)
	if err != nil {
		return err
	}
	if inReply {
		message.Data.Wakes = []string{a.From}
	}
	_, err = post(ctx, tx, message, origin)
	return err
}
