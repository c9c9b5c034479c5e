package mirror

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

var talkTypes = append([]api.EventType{api.EventMessage, api.EventMessageEdited, api.EventNotice,
	api.EventRunEnded, api.EventCheckReported, api.EventAgentOffline}, erasureTypes...)

// isTalk picks messages that did not come from the room, edits, notices, failures and erasures.
func (p *publisher) isTalk(e api.Event) bool {
	switch e.Type {
	case api.EventMessageEdited:
		return p.typeEnabled(api.EventMessage) || e.Data.Voice != nil && (p.fromRoom(e) || e.Actor == "")
	case api.EventMessage:
		return p.typeEnabled(api.EventMessage) && !p.fromRoom(e)
	case api.EventRunEnded:
		return p.typeEnabled(e.Type) && e.Data.Run != nil && (e.Data.Run.EndReason == api.EndFailed || e.Data.Run.EndReason == api.EndExpired)
	case api.EventCheckReported:
		return p.typeEnabled(e.Type) && e.Data.Check != nil && e.Data.Check.State != api.CheckPass
	}
	return e.Type.Erases() || p.typeEnabled(e.Type)
}

func (p *publisher) fromRoom(e api.Event) bool { return e.Via == p.name || e.Actor == p.name }

func (p *publisher) postTalk(ctx context.Context) error {
	if err := p.reread(ctx, p.talk.queue); err != nil {
		return err
	}
	head := p.talk.queue[0]
	switch {
	case head.Type == api.EventErased:
		return p.advancePast(ctx, &p.talk, head)
	case head.Type.Erases():
		return p.postErasure(ctx, head)
	case head.Type == api.EventMessageEdited:
		return p.postEdit(ctx, head)
	}
	events := p.pack()
	accounts, err := p.accounts(ctx, events)
	if err != nil {
		return err
	}
	c := card{project: head.Project, files: head.Data.Attachments}
	for _, event := range events {
		c.text = richtext.Join("\n\n", c.text, addressed(event, p.words(event), accounts))
		c.about = append(c.about, api.BridgeMessage{Seq: event.Seq, Project: event.Project, Task: event.Task})
	}
	if len(events) > 1 && !p.Limits.Message.Fits(c.text) {
		p.unpackedUntil = head.Seq // mentions have added too many marks
		return nil
	}
	if earlier := head.Data.ReplyTo; earlier != 0 && len(events) == 1 {
		if c.replyTo, err = p.postOf(ctx, earlier); err != nil {
			return err
		}
	}
	if err = p.show(ctx, &p.talk, c, events...); errors.Is(err, ErrRefused) {
		p.unpackedUntil, err = events[len(events)-1].Seq, nil
	}
	return err
}

// postOf returns the post that shows an event, or "". An answer that was given elsewhere is shown by its question.
func (p *publisher) postOf(ctx context.Context, seq int64) (string, error) {
	found, err := p.find(ctx, api.BridgeFindInput{Seq: seq})
	if len(found) == 0 && err == nil {
		var event api.Event
		if event, err = p.event(ctx, seq); event.Type == api.EventAskAnswered {
			found, err = p.find(ctx, api.BridgeFindInput{Subject: subjectAsk + event.Data.Ask.ID})
		}
	}
	if len(found) == 0 {
		return "", err
	}
	return found[0].ID, nil
}

// pack returns the next event and, when the room has fallen behind, as many later
// ones of its topic as fit in one message.
func (p *publisher) pack() []api.Event {
	queue := p.talk.queue
	if len(queue) <= smallBacklog || queue[0].Seq <= p.unpackedUntil || p.talk.place.Partial == queue[0].Seq {
		return queue[:1]
	}
	var events []api.Event
	var text richtext.Text
	for _, event := range queue {
		if event.Seq > p.rereadUntil || event.Type == api.EventErased || event.Type.Erases() {
			break
		}
		if p.topicOf(event) != p.topicOf(queue[0]) || p.Dialect.Threads && event.Task != queue[0].Task {
			continue
		}
		text = richtext.Join("\n\n", text, p.words(event))
		if event.Type == api.EventMessageEdited || len(event.Data.Attachments) > 0 || !p.Limits.Message.Fits(text) {
			break
		}
		events = append(events, event)
	}
	if len(events) == 0 {
		return queue[:1]
	}
	return events
}

// words renders one event of the talk lane.
func (p *publisher) words(e api.Event) richtext.Text {
	headed := func(title, body richtext.Text) richtext.Text {
		return richtext.Join("\n", richtext.Join(" · ", title, p.thread(e.Project, e.Task)), body)
	}
	switch e.Type {
	case api.EventErased, "":
		return nil
	case api.EventNotice:
		return headed(richtext.Bold(p.say(words.New("room.notice"))), richtext.Plain(p.say(words.OfNotice(e.Data))))
	case api.EventRunEnded:
		run := e.Data.Run
		return headed(richtext.Bold(p.say(words.New("room.run_"+string(run.EndReason), "member", run.Member))), richtext.Plain(clip(p.say(words.From(run.Wording, run.Reason)), 500)))
	case api.EventCheckReported:
		return headed(richtext.Bold(p.say(words.New("room.check_"+string(e.Data.Check.State), "check", e.Data.Check.Name))), nil)
	case api.EventAgentOffline:
		return richtext.Bold(p.say(words.New("room.offline", "member", agentOf(e))))
	}
	author := richtext.Bold(cmp.Or(e.Data.Guest, e.Actor))
	if e.Via != "" {
		author = richtext.Join(" ", author, richtext.Plain(p.say(words.New("room.via", "via", e.Via))))
	}
	if e.Type == api.EventMessageEdited && !e.Data.Transcribed || e.Data.EditedAt != nil {
		author = richtext.Join(" ", author, richtext.Plain(p.say(words.New("room.edited"))))
	}
	return headed(author, richtext.Join("\n", richtext.FromMarkdown(e.Data.Text), p.wordless(e.Data.Voice)))
}

// thread names a task, with a link to its page, or else a project.
func (s *session) thread(project, task string) richtext.Text {
	if task == "" {
		return richtext.Plain(project)
	}
	return richtext.Link(task, strings.TrimSuffix(s.board.PublicURL, "/")+"/tasks/"+task)
}

func agentOf(e api.Event) string {
	if e.Data.Member != nil {
		return e.Data.Member.Name
	}
	return e.Actor
}

// clip shortens s to at most n characters.
func clip(s string, n int) string {
	runes := []rune(s)
	if len(runes) <= n {
		return s
	}
	return string(runes[:n-1]) + "…"
}
