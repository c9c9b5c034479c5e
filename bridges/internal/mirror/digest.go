package mirror

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

const (
	digestSeconds = 30
	digestLines   = 25
)

var routineTypes = []api.EventType{api.EventTaskCreated, api.EventTaskUpdated, api.EventTaskReviewed, api.EventMRCreated,
	api.EventMRApproved, api.EventMRRejected, api.EventMRMerged, api.EventRunStarted, api.EventAgentConnected, api.EventFileUpdated}

// digest is one message of routine changes: the latest line about each thing.
type digest struct {
	id    string
	at    time.Time
	lines map[string]line
}

type line struct {
	event api.Event
	text  richtext.Text
}

func (p *publisher) isRoutine(e api.Event) bool {
	return p.typeEnabled(e.Type) && (e.Type != api.EventTaskUpdated || e.Data.From != "")
}

// postDigest gathers the waiting changes of one topic. It adds them to the last
// digest while that is still the newest message in the room.
func (p *publisher) postDigest(ctx context.Context) (time.Duration, error) {
	topic := p.topicOf(p.routine.queue[0])
	last := p.digests[topic]
	if last != nil {
		if wait := time.Until(last.at.Add(digestSeconds * p.Second)); wait > 0 {
			return wait, nil
		}
	}
	events := slices.DeleteFunc(slices.Clone(p.routine.queue), func(e api.Event) bool { return p.topicOf(e) != topic })
	next := &digest{at: time.Now(), lines: map[string]line{}}
	for _, event := range events {
		thing, text := p.change(event)
		next.lines[thing] = line{event, text}
	}
	p.digests[topic] = next
	_, end := p.routine.without(events)
	state := map[string]string{keyLane + laneRoutine: end.String()}
	extended, err := p.extend(ctx, last, next, state)
	if err != nil {
		return 0, err
	}
	if !extended {
		c := card{project: topic, text: p.digestText(next.lines, digestLines), silent: true, about: next.records()}
		// It is one message, so that a restart finds it either posted or not.
		for shown := digestLines - 1; shown > 0 && !p.Limits.Message.Fits(c.text); shown-- {
			c.text = p.digestText(next.lines, shown)
		}
		if err := p.deliver(ctx, c, 0, false, func(int, int) map[string]string { return state }); err != nil {
			return 0, err
		}
		next.id = c.about[0].ID
	}
	return 0, p.advancePast(ctx, &p.routine, events...)
}

func (p *publisher) extend(ctx context.Context, last, next *digest, state map[string]string) (bool, error) {
	var newest string
	p.locked(func() { newest = p.latest })
	if last == nil || last.id != newest {
		return false, nil
	}
	lines := maps.Clone(last.lines)
	maps.Copy(lines, next.lines)
	text := p.digestText(lines, digestLines)
	if len(lines) > digestLines || !p.Limits.Message.Fits(text) {
		return false, nil
	}
	if err := p.editOnce(ctx, last.id, card{text: text, about: (&digest{lines: lines}).records()}, state); errors.Is(err, ErrRefused) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	next.id, next.lines = last.id, lines
	return true, nil
}

// records ties a digest to the events of the lines that it shows.
func (d *digest) records() (about []api.BridgeMessage) {
	lines := inOrder(d.lines)
	for _, l := range lines[max(len(lines)-digestLines, 0):] {
		about = append(about, api.BridgeMessage{Seq: l.event.Seq, Project: l.event.Project, Task: l.event.Task, Subject: subjectDigest})
	}
	return about
}

func inOrder(lines map[string]line) []line {
	return slices.SortedFunc(maps.Values(lines), func(a, b line) int { return int(a.event.Seq - b.event.Seq) })
}

// digestText shows the latest lines, and counts the rest.
func (p *publisher) digestText(lines map[string]line, shown int) richtext.Text {
	sorted := inOrder(lines)
	text := richtext.Bold(p.say(words.New("room.changes")))
	if earlier := len(sorted) - shown; earlier > 0 {
		text, sorted = richtext.Join("\n", text, richtext.Plain(p.say(words.New("room.more", "count", earlier)))), sorted[earlier:]
	}
	for _, l := range sorted {
		text = richtext.Join("\n", text, l.text)
	}
	return text
}

// change returns the thing that an event is about, and a line that says what happened to it.
func (p *publisher) change(e api.Event) (thing string, text richtext.Text) {
	what, title := p.called(string(e.Type)), ""
	switch {
	case e.Type == api.EventAgentConnected:
		return agentOf(e), richtext.Plain(agentOf(e) + " — " + what)
	case e.Data.File != nil:
		return e.Project + "/" + e.Data.File.Path, richtext.Plain(clip(e.Project+"/"+e.Data.File.Path, 80) + " — " + what)
	case e.Data.Task != nil:
		if title = clip(e.Data.Task.Title, 80); e.Type == api.EventTaskUpdated {
			what = p.called(string(e.Data.Task.Status))
		}
		if e.Data.Task.Holder != "" {
			what += ", " + e.Data.Task.Holder
		}
	}
	return e.Task, richtext.Join(" ", p.thread(e.Project, e.Task), richtext.Plain(title), richtext.Plain("— "+what))
}

func noProgress(int, int) map[string]string { return nil }
