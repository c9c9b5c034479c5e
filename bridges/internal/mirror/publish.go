package mirror

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
)

const (
	// smallBacklog is how many events may wait before talk is packed and decisions overtake it.
	smallBacklog = 4
	inspectEvery = time.Minute
)

// publisher posts the log to the room. One goroutine owns it.
type publisher struct {
	*session
	decisions, talk, outcomes, routine lane
	// unpackedUntil is the end of a refused pack, whose events go one by one.
	unpackedUntil int64
	// rereadUntil is how far the queued talk has its present words.
	rereadUntil int64
	// erasedUntil is the last erasure after which the queues were read again.
	erasedUntil int64
	// swept is set once no post of a deleted project is left.
	swept bool
	// digests holds the latest digest of each topic, by project.
	digests map[string]*digest

	// inspected is the room that was last looked at, and inspectAt the time for the next look.
	inspected string
	inspectAt time.Time
	// shutOut is set while the bot is not in its room. Only a post shows whether one that is there may write.
	shutOut bool
}

func (s *session) publish(ctx context.Context) error {
	p := &publisher{session: s, digests: map[string]*digest{}}
	p.decisions = lane{name: laneDecisions, types: decisionTypes, wants: p.needsDecision, depth: api.MaxLimit}
	p.talk = lane{name: laneTalk, types: talkTypes, wants: p.isTalk, depth: api.MaxLimit}
	p.outcomes = lane{name: laneOutcomes, types: outcomeTypes, wants: settlesDecision, depth: 1}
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
		case <-time.After(min(wait, time.Until(p.inspectAt))):
		case <-s.newEvents:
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
	if room != p.inspected || !time.Now().Before(p.inspectAt) {
		if err := p.enterRoom(ctx, room); err != nil {
			return 0, err
		}
	}
	if room == "" {
		return inspectEvery, nil
	}
	// Decisions are read last, so one is seen no later than the talk that follows it, or its end.
	for _, l := range []*lane{&p.routine, &p.outcomes, &p.talk, &p.decisions} {
		if err := p.fill(ctx, l); err != nil {
			return 0, err
		}
	}
	switch {
	case p.dropCopies():
		return 0, nil
	case len(p.decisions.queue) > 0 && !p.talkLeadsUpToDecision() && !p.awaitsNewTopic():
		return 0, p.postDecision(ctx)
	case p.owesReport():
		return 0, p.postReport(ctx)
	case len(p.talk.queue) > 0:
		return 0, p.postTalk(ctx)
	case len(p.outcomes.queue) > 0:
		return 0, p.postOutcome(ctx)
	case !p.swept:
		return 0, p.sweep(ctx)
	case len(p.routine.queue) > 0:
		return p.postDigest(ctx)
	}
	return inspectEvery, nil
}

func (p *publisher) enterRoom(ctx context.Context, room string) error {
	if p.inspected == "" && room != "" {
		if err := p.settleAttempts(ctx); err != nil {
			return err
		}
		for _, l := range []*lane{&p.decisions, &p.talk, &p.outcomes, &p.routine} {
			if err := p.resume(l); err != nil {
				return err
			}
		}
	}
	p.inspected = room
	return p.inspect(ctx)
}

// talkLeadsUpToDecision reports whether just a few short messages precede the next
// decision. They go first then, since a question often rests on them.
func (p *publisher) talkLeadsUpToDecision() bool {
	count, size := 0, 0
	for _, event := range p.talk.queue {
		if event.Seq < p.decisions.queue[0].Seq {
			count, size = count+1+len(event.Data.Attachments), size+len(event.Data.Text)
		}
	}
	return count > 0 && count <= smallBacklog && size <= p.Limits.Message.Units
}

func (p *publisher) typeEnabled(t api.EventType) bool { return slices.Contains(p.settings().Types, t) }

// topicOf names the topic that an event goes to, by its project.
func (p *publisher) topicOf(event api.Event) string {
	if p.hasTopics() {
		return event.Project
	}
	return ""
}
