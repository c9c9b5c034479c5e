package mirror

import "time"

const burst = 3

// pace spaces posts out. It counts from when a post was answered, not from when
// it was sent, so that a slow network cannot bunch posts up at the service.
type pace struct {
	limits Limits
	// next is the earliest time for a post; burstAt is when a whole burst is allowed again.
	next, burstAt time.Time
}

// newPace assumes that a predecessor has only just used up the burst.
func newPace(limits Limits) *pace {
	now := time.Now()
	return &pace{limits: limits, next: now.Add(limits.Gap), burstAt: now.Add((burst - 1) * limits.Interval)}
}

func (p *pace) posted(now time.Time) {
	p.burstAt = later(p.burstAt, now).Add(p.limits.Interval)
	p.next = later(now.Add(p.limits.Gap), p.burstAt.Add(-(burst-1)*p.limits.Interval))
}

func (p *pace) pause(until time.Time) { p.next = later(p.next, until) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
