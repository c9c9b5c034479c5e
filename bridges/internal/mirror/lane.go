package mirror

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"uix.su/teamboard/api"
)

// The names of the lanes, most pressing first. They are keys of the saved state, and so never change.
const (
	laneDecisions = "calls"
	laneTalk      = "talk"
	laneOutcomes  = "upkeep"
	laneRoutine   = "routine"
)

// lane is one reader of the log, with its own saved place. Events keep their
// order within a lane, and a pressing lane overtakes the others.
type lane struct {
	name  string
	types []api.EventType
	wants func(api.Event) bool
	// depth bounds the queue, which holds the wanted events up to read.
	depth int
	queue []api.Event
	read  int64
	place place
}

// place is how far a lane has posted.
type place struct {
	// Everything up to After is out, and so is Done, which went with an earlier event.
	After int64   `json:"after"`
	Done  []int64 `json:"done,omitempty"`
	// Sent counts the messages of the event Partial that are out.
	Partial int64 `json:"partial,omitempty"`
	Sent    int   `json:"sent,omitempty"`
}

func (p place) String() string {
	data, _ := json.Marshal(p) // numbers always marshal
	return string(data)
}

func lanesAt(seq int64) map[string]string {
	state := map[string]string{}
	for _, name := range []string{laneDecisions, laneTalk, laneOutcomes, laneRoutine} {
		state[keyLane+name] = place{After: seq}.String()
	}
	return state
}

func (s *session) resume(l *lane) error {
	if err := json.Unmarshal([]byte(s.saved(keyLane+l.name)), &l.place); err != nil {
		return fmt.Errorf("the saved place of %s is unreadable; disconnect the room and set it up again: %w", l.name, err)
	}
	l.read = l.place.After
	return nil
}

// fill reads on until the queue is deep enough or the log ends.
func (s *session) fill(ctx context.Context, l *lane) error {
	for len(l.queue) < l.depth {
		after := l.read
		page, err := api.EventList.Call(ctx, s.socket, api.EventListInput{After: &after, Gaps: true, Types: l.types, Page: api.Page{Limit: api.MaxLimit}})
		if err != nil {
			return err
		}
		for _, event := range page.Items {
			if l.read = event.Seq; l.wants(event) && !slices.Contains(l.place.Done, event.Seq) {
				l.queue = append(l.queue, event)
			}
		}
		if page.NextCursor == "" && len(page.Items) < api.MaxLimit {
			l.read = max(l.read, page.Head)
			break
		}
	}
	if len(l.queue) == 0 && l.read-l.place.After > api.MaxLimit {
		return s.advancePast(ctx, l) // so that a restart does not read all that again
	}
	return nil
}

// show posts the card that stands for events, the first of which heads the queue.
// If a card for several is refused, the lane stays where it was.
func (s *session) show(ctx context.Context, l *lane, c card, events ...api.Event) error {
	head, skip := events[0].Seq, 0
	if l.place.Partial == head {
		skip = l.place.Sent
	}
	queue, end := l.without(events)
	err := s.deliver(ctx, c, skip, len(events) > 1, func(sent, total int) map[string]string {
		at := end
		if sent < total {
			at = place{After: l.place.After, Done: l.place.Done, Partial: head, Sent: sent}
		}
		return map[string]string{keyLane + l.name: at.String()}
	})
	if err == nil {
		l.queue, l.place = queue, end
	}
	return err
}

// advancePast moves the lane past events that need no post, or no further one.
func (s *session) advancePast(ctx context.Context, l *lane, events ...api.Event) error {
	l.queue, l.place = l.without(events)
	ctx, cancel := withGrace(ctx)
	defer cancel()
	return s.save(ctx, map[string]string{keyLane + l.name: l.place.String()})
}

// without returns the queue and the place once events are out.
func (l *lane) without(events []api.Event) ([]api.Event, place) {
	done := slices.Clone(l.place.Done)
	for _, event := range events {
		done = append(done, event.Seq)
	}
	queue := slices.DeleteFunc(slices.Clone(l.queue), func(e api.Event) bool { return slices.Contains(done, e.Seq) })
	after := l.read
	if len(queue) > 0 {
		after = queue[0].Seq - 1
	}
	return queue, place{After: after, Done: slices.DeleteFunc(done, func(seq int64) bool { return seq <= after })}
}
