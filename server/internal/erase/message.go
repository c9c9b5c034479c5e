package erase

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat"
	"uix.su/teamboard/server/internal/chat/delivery"
	"uix.su/teamboard/server/internal/feed"
)

func (r rules) deleteMessage(ctx context.Context, tx *call.Tx, in api.ChatDeleteInput) (none api.Event, err error) {
	said, err := findSaid(ctx, tx, in.Seq)
	if err != nil {
		return none, err
	}
	replies, err := chosenReplies(ctx, tx, said, in.Replies)
	if err != nil {
		return none, err
	}
	// The newest first, so that each is followed while it still has all its words.
	for _, reply := range slices.Backward(replies) {
		if _, err := r.deleteWithTwin(ctx, tx, reply); err != nil {
			return none, err
		}
	}
	return r.deleteWithTwin(ctx, tx, said)
}

func (r rules) deleteSaid(ctx context.Context, tx *call.Tx, said api.Event) (none api.Event, err error) {
	origin := chat.Origin(said.Seq)
	readers, err := delivery.Readers(ctx, tx, said, origin)
	if err != nil {
		return none, err
	}
	e := &erasure{tx: tx, project: said.Project, since: said.At, events: []int64{said.Seq}}
	text := said.Data.Text
	if said.Type == api.EventAskAnswered || said.Data.Answers != "" {
		text, err = e.elideAnswer(ctx, said)
	} else {
		err = e.eraseMessage(ctx, said)
	}
	if err != nil {
		return none, err
	}
	texts := []string{text}
	if voice := said.Data.Voice; voice != nil {
		for _, recording := range voice.Recordings {
			texts = append(texts, recording.Text)
		}
	}
	e.text = newErasedText("", texts...)
	attached := make([]string, len(said.Data.Attachments))
	for i, f := range said.Data.Attachments {
		attached[i] = f.ID
	}
	given, err := runsGiven(ctx, tx, said, text, attached)
	if err != nil {
		return none, err
	}
	if e.files, err = unusedAttachments(ctx, tx, attached); err != nil {
		return none, err
	}
	if _, err := r.dropFiles(ctx, tx, e.files); err != nil {
		return none, err
	}
	if err := e.spread(ctx, given...); err != nil {
		return none, err
	}
	tx.Queue("delete from deliveries where seq = any($1)", e.events)
	told, err := tx.Append(ctx, api.Event{
		Type: api.EventMessageDeleted, Project: said.Project, Task: said.Task, Data: api.EventData{Erases: e.events, Purged: e.files, Elides: e.elided}})
	if err != nil {
		return none, err
	}
	// This takes the place of any correction of the message that still waits.
	return told, delivery.Correct(ctx, tx, api.Event{Seq: told.Seq, Data: api.EventData{Edits: said.Seq}}, readers)
}

// findSaid loads a message or an answer that the actor may delete.
func findSaid(ctx context.Context, tx *call.Tx, seq int64) (api.Event, error) {
	said, err := chat.FindEvent(ctx, tx, seq)
	switch {
	case err != nil:
		return said, err
	case said.Type == api.EventErased:
		return said, words.Refuse(api.CodeConflict, "erase.already")
	case said.Type != api.EventMessage && said.Type != api.EventAskAnswered:
		return said, words.Invalid("seq", "erase.no_message")
	}
	return said, authority.MayDeleteMessage(tx.Actor, said)
}

func (e *erasure) eraseMessage(ctx context.Context, message api.Event) error {
	edits, err := column[int64](ctx, e.tx, "select seq from events where type = 'message_edited' and seq > $1 and (data ->> 'edits')::bigint = $1 order by seq", message.Seq)
	e.events = append(e.events, edits...)
	feed.Erase(e.tx.Tx, e.events)
	return err
}

// elideAnswer returns the words that it has removed. The Ask stays answered, since its work has gone on.
func (e *erasure) elideAnswer(ctx context.Context, either api.Event) (string, error) {
	answered, passedOn, err := chat.AnswerEvents(ctx, e.tx, either)
	if err != nil {
		return "", err
	}
	a, text := *answered.Data.Ask, answered.Data.Ask.Answer
	if text == api.Elision {
		return "", words.Refuse(api.CodeConflict, "erase.already")
	}
	if a, err = ask.Elide(ctx, e.tx, a); err != nil {
		return "", err
	}
	if e.events = nil; passedOn != nil {
		e.events = []int64{passedOn.Seq}
		if err := e.eraseMessage(ctx, *passedOn); err != nil {
			return "", err
		}
	}
	answered.Data.Ask, e.asks, e.events = &a, []string{a.ID}, slices.Insert(e.events, 0, answered.Seq)
	e.tx.EmitAs(call.Tracker, api.Event{
		Type: api.EventMessageEdited, Project: answered.Project, Task: answered.Task, Data: api.EventData{Edits: answered.Seq, Answers: a.ID}})
	return text, feed.Rewrite(e.tx.Tx, answered)
}

// runsGiven finds the runs of the message's own thread, and of the agents that it woke, that read what its present
// text would not give away: words too short to look for elsewhere, its attachments, or what it said before an edit.
func runsGiven(ctx context.Context, tx *call.Tx, said api.Event, text string, attached []string) ([]string, error) {
	marks := slices.Clone(attached)
	if text = strings.TrimSpace(text); text != "" {
		marks = append(marks, text)
	}
	return column[string](ctx, tx, `select id from runs r
		where kind <> 'check' and (ended_at is null or ended_at >= $3)
			and ((project = $1 and coalesce(task, '') = $2) or member = any($4) or origin = $5)
			and (started_at <= $6 or (kind = 'reply' and origin = $5)
				or exists (select from `+transcriptText+` whole(text), unnest($7::text[]) mark
					where strpos(text, mark) > 0 and (length(mark) >= `+strconv.Itoa(minText)+` or (project = $1 and coalesce(task, '') = $2))))`,
		said.Project, said.Task, said.At, said.Data.Wakes, chat.Origin(said.Seq), said.Data.EditedAt, marks)
}
