package mirror

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
)

const (
	// smallBacklog is how many events may wait before talk is packed and calls overtake it.
	smallBacklog = 4
	inspectEvery = time.Minute
)

// publisher posts the log to the room. One goroutine owns it.
type publisher struct {
	*session
	calls, talk, upkeep, routine lane
	// unpackedUntil is the end of a refused pack, whose events go one by one.
	unpackedUntil int64
	// digests holds the latest digest of each topic, by project.
	digests map[string]*digest

	inspected   string
	inspectedAt time.Time
}

func (s *session) publish(ctx context.Context) error {
	p := &publisher{session: s, digests: map[string]*digest{}}
	p.calls = lane{name: laneCalls, types: callTypes, wants: p.isCall, depth: api.MaxLimit}
	p.talk = lane{name: laneTalk, types: talkTypes, wants: p.isTalk, depth: api.MaxLimit}
	p.upkeep = lane{name: laneUpkeep, types: upkeepTypes, wants: endsCall, depth: 1}
	p.routine = lane{name: laneRoutine, types: routineTypes, wants: p.isRoutine, depth: 10 * api.MaxLimit}
	for {
		wait, err := p.step(ctx)
		if err != nil {
			return err
		}
		if wait == 0 {
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		case <-s.news:
			// One look at the log serves a whole burst of events.
			if err := sleep(ctx, 100*time.Millisecond); err != nil {
				return err
			}
		}
	}
}

// step makes the most pressing post, or returns how long there is nothing to do.
func (p *publisher) step(ctx context.Context) (time.Duration, error) {
	room := p.room()
	if room != p.inspected || time.Since(p.inspectedAt) > inspectEvery {
		if err := p.enter(ctx, room); err != nil {
			return 0, err
		}
	}
	if room == "" {
		return inspectEvery, nil
	}
	// Calls are read last, so a call is seen no later than the talk that follows it, or its end.
	for _, l := range []*lane{&p.routine, &p.upkeep, &p.talk, &p.calls} {
		if err := p.fill(ctx, l); err != nil {
			return 0, err
		}
	}
	switch {
	case len(p.calls.queue) > 0 && !p.talkLeadsUpToCall():
		return 0, p.postCall(ctx)
	case len(p.talk.queue) > 0:
		return 0, p.postTalk(ctx)
	case len(p.upkeep.queue) > 0:
		return 0, p.closeCall(ctx)
	case len(p.routine.queue) > 0:
		return p.postDigest(ctx)
	}
	return inspectEvery, nil
}

func (p *publisher) enter(ctx context.Context, room string) error {
	if p.inspected == "" && room != "" {
		for _, l := range []*lane{&p.calls, &p.talk, &p.upkeep, &p.routine} {
			if err := p.resume(l); err != nil {
				return err
			}
		}
	}
	p.inspected, p.inspectedAt = room, time.Now()
	return p.inspect(ctx)
}

// talkLeadsUpToCall reports whether just a few short messages precede the next
// call. They go first then, since a question often rests on them.
func (p *publisher) talkLeadsUpToCall() bool {
	count, size := 0, 0
	for _, event := range p.talk.queue {
		if event.Seq < p.calls.queue[0].Seq {
			count, size = count+1+len(event.Data.Attachments), size+len(event.Data.Text)
		}
	}
	return count > 0 && count <= smallBacklog && size <= p.Limits.Message.Units
}

func (p *publisher) chosen(t api.EventType) bool { return slices.Contains(p.settings().Types, t) }

// topicOf names the topic that an event goes to, by its project.
func (p *publisher) topicOf(event api.Event) string {
	if p.hasTopics() {
		return event.Project
	}
	return ""
}
