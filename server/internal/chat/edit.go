package chat

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/delivery"
	"uix.su/teamboard/server/internal/feed"
)

// edit replaces the words of a message or an answer where they are stored, so that no reader gets the old ones again.
func (r rules) edit(ctx context.Context, tx *call.Tx, in api.ChatEditInput) (api.Event, error) {
	old, err := findEditable(ctx, tx, in)
	if err != nil {
		return api.Event{}, err
	}
	if old.Data.Voice != nil {
		return r.editVoice(ctx, tx, old, in)
	}
	if in.Recording != "" {
		return api.Event{}, words.Invalid("recording", "voice.no_recording", "id", in.Recording)
	}
	if err := call.Unchanged(in.Expect, in, api.EventData{Text: wordsOf(old)}); err != nil {
		return api.Event{}, err
	}
	return editText(ctx, tx, old, in.Text)
}

func editText(ctx context.Context, tx *call.Tx, old api.Event, text string) (_ api.Event, err error) {
	next := old
	if old.Type == api.EventAskAnswered || old.Data.Answers != "" {
		old, next, err = rewordAnswer(ctx, tx, old, text)
	} else {
		next.Data.Text = text
		err = readdress(ctx, tx, &next)
	}
	if err != nil {
		return api.Event{}, err
	}
	told := api.Event{Type: api.EventMessageEdited, Project: old.Project, Task: old.Task, Data: api.EventData{
		Edits: old.Seq, Guest: old.Data.Guest, Answers: askOf(old),
		Mentions: without(next.Data.Mentions, old.Data.Mentions), Wakes: without(next.Data.Wakes, old.Data.Wakes),
	}}
	if wordsOf(next) == wordsOf(old) {
		told, err = tx.Append(ctx, told) // Telegram reports a first reaction as an edit
	} else {
		told, err = replace(ctx, tx, old, next, told)
	}
	told.Data.Text = wordsOf(next)
	return told, err
}

func findEditable(ctx context.Context, tx *call.Tx, in api.ChatEditInput) (api.Event, error) {
	old, err := FindEvent(ctx, tx, in.Seq)
	if err != nil {
		return old, err
	}
	own := old.Actor == tx.Actor.Name && !tx.Actor.Guest
	if old.Data.Guest != "" { // only its bridge knows which guest is which
		own = old.Via == tx.Actor.Via && in.OnBehalfOf != ""
	}
	switch {
	case old.Type != api.EventMessage && old.Type != api.EventAskAnswered:
		return old, words.Invalid("seq", "chat.not_message", "seq", in.Seq)
	case !own:
		return old, words.Refuse(api.CodeForbidden, "chat.not_author")
	case tx.Actor.Delegate && old.Via != tx.Actor.Via:
		return old, words.Refuse(api.CodeForbidden, "chat.delegate_edits")
	case strings.TrimSpace(in.Text) == "":
		return old, words.Invalid("text", "input.blank")
	}
	return old, nil
}

// readdress follows a change in whom a message mentions. It wakes an agent that a person now names, as after
// a misspelt name, unless that agent has had it already. An agent's edit starts no run, and so no loop.
func readdress(ctx context.Context, tx *call.Tx, message *api.Event) error {
	if message.Data.Steer != "" {
		return nil
	}
	setting, err := settingOf(ctx, tx, *message)
	if err != nil {
		return err
	}
	mentions, wakes := address(tx, *message, setting)
	added := without(mentions, message.Data.Mentions)
	if len(added) == 0 && len(mentions) == len(message.Data.Mentions) {
		return nil
	}
	unheard, err := delivery.Withdraw(ctx, tx, message.Seq, without(message.Data.Wakes, wakes))
	message.Data.Mentions, message.Data.Wakes = mentions, without(message.Data.Wakes, unheard)
	for _, name := range without(wakes, message.Data.Wakes) {
		if tx.Actor.Person() && slices.Contains(added, name) {
			message.Data.Wakes = append(message.Data.Wakes, name)
		}
	}
	return err
}

// settingOf places a stored message again. What it replies to may since have been compacted, or have left the author's sight.
func settingOf(ctx context.Context, tx *call.Tx, message api.Event) (setting, error) {
	in := api.ChatSendInput{Project: message.Project, Task: message.Task, ReplyTo: message.Data.ReplyTo}
	s, err := place(ctx, tx, in, &api.Event{})
	if in.ReplyTo = 0; api.CodeOf(err) == api.CodeNotFound {
		return place(ctx, tx, in, &api.Event{})
	}
	return s, err
}

// replace stores next in place of old, adds the event that tells of it, and sees that the agents hear.
func replace(ctx context.Context, tx *call.Tx, old, next, told api.Event) (api.Event, error) {
	if !told.Data.Transcribed {
		next.Data.EditedAt = new(tx.Now())
	}
	if err := feed.Rewrite(tx.Tx, next); err != nil {
		return told, err
	}
	origin := Origin(old.Seq)
	if woken := next; len(told.Data.Wakes) > 0 {
		woken.Data.Wakes = told.Data.Wakes
		if err := delivery.Add(ctx, tx, woken, origin); err != nil {
			return told, err
		}
	}
	readers, err := readersToCorrect(ctx, tx, old, origin)
	if err != nil {
		return told, err
	}
	for _, reader := range readers {
		if !slices.Contains(told.Data.Wakes, reader.Member) {
			told.Data.Wakes = append(told.Data.Wakes, reader.Member)
		}
	}
	if told, err = appendEdit(ctx, tx, old, next, told); err != nil {
		return told, err
	}
	return told, delivery.Correct(ctx, tx, told, readers)
}

// readersToCorrect lists the live runs that may act on a message's old words. Each
// that an agent's edit reaches counts as a wake, and a guest's reaches none.
func readersToCorrect(ctx context.Context, tx *call.Tx, old api.Event, origin string) ([]delivery.Reader, error) {
	if tx.Actor.Kind == api.KindBridge {
		return nil, nil
	}
	readers, err := delivery.Readers(ctx, tx, old, origin)
	if err != nil || len(readers) == 0 || tx.Actor.Person() {
		return readers, err
	}
	_, allowed, err := countWakes(ctx, tx, old, len(readers))
	return readers[:allowed], err
}

// asCorrection words an edit for a run. The heading is in the text, since a runner may show a model nothing else of it.
func asCorrection(edit api.Event, correction delivery.Correction, run string) api.Event {
	what := "message " + strconv.FormatInt(edit.Data.Edits, 10)
	if edit.Data.Answers != "" {
		what = "answer to a question"
	}
	edit.Data.Text = "Correction: I have edited my " + what + ". Disregard its earlier text. It now reads:\n\n" + edit.Data.Text
	if edit.Type == api.EventMessageDeleted {
		edit.Data.Text = "Correction: message " + strconv.FormatInt(edit.Data.Erases[0], 10) + " was deleted. Disregard it, and do not repeat its words."
	}
	if correction.Urgent {
		edit.Data.Steer = run
	}
	return edit
}

func without(names, others []string) (rest []string) {
	for _, name := range names {
		if !slices.Contains(others, name) {
			rest = append(rest, name)
		}
	}
	return rest
}
