package merge

import (
	"cmp"
	"context"
	"slices"
	"time"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/roster"
)

// advance takes one step for the first in the queue that can move.
func (p *pass) advance(ctx context.Context, requests []*request) {
	queue := slices.DeleteFunc(slices.Clone(requests), func(m *request) bool { return !p.queued(m) })
	slices.SortFunc(queue, func(a, b *request) int {
		return cmp.Or(cmp.Compare(p.rank(a), p.rank(b)), acceptedAt(a).Compare(acceptedAt(b)))
	})
	for i, m := range queue {
		if !m.MR.Merging && paused(p.roster, p.project) {
			p.hold(ctx, queue[i:], words.New("wait.merging_paused"))
			return
		}
		if !m.inLine {
			p.next = m.Key // one that was accepted just before it may be missing from this queue
			return
		}
		if m.state.Revision.Refused && !m.MR.Merging && !p.wants(m) {
			continue // it is tried again by the poll
		}
		if !m.followed {
			p.attend(ctx, m, p.follow)
		}
		if !m.failed && p.queued(m) && (m.MR.Merging || m.accepted) {
			p.attend(ctx, m, p.step)
		}
		if m.held && !m.state.Revision.Refused {
			p.overtake(ctx, m, queue[i+1:])
			return
		}
		if m.MR.Merging || p.hasTurn(m) && p.queued(m) {
			if !m.MR.Merging || !m.state.Fault.IsZero() { // else it is a matter of moments
				p.hold(ctx, queue[i+1:], words.New("wait.behind", "task", m.Key))
			}
			return
		}
		if p.next == m.Key {
			return
		}
	}
}

// overtake lets the reverts pass a request that waits for the jobs of the base. The others keep their order.
func (p *pass) overtake(ctx context.Context, first *request, rest []*request) {
	var reverts, others []*request
	for _, m := range rest {
		if m.Reverts != "" {
			reverts = append(reverts, m)
		} else {
			others = append(others, m)
		}
	}
	p.hold(ctx, others, words.New("wait.behind", "task", first.Key))
	p.advance(ctx, reverts)
}

func paused(team *roster.Roster, project string) bool {
	p := team.Projects[project]
	return team.Paused || p == nil || p.Paused || p.Archived
}

func (p *pass) queued(m *request) bool {
	return m.MR.Open() && (m.MR.Merging || m.accepted || p.hasTurn(m))
}

func (p *pass) hasTurn(m *request) bool {
	revision := m.state.Revision
	return m.MR.QueuedAt != nil && revision.ID == m.Revision && p.pipeline.Now().Sub(revision.TurnAt) < p.Turn
}

func (p *pass) rank(m *request) int {
	return slices.Index([]bool{m.MR.Merging, p.hasTurn(m), true}, true)
}

func acceptedAt(m *request) time.Time { return *cmp.Or(m.MR.QueuedAt, &time.Time{}) }

// step merges m, brings it up to date, or returns it to its author.
func (p *pass) step(ctx context.Context, m *request) error {
	if m.MR.Merging {
		return p.resume(ctx, m)
	}
	current, err := repository.Contains(ctx, p.remote, m.MR.Head, p.base(m))
	switch {
	case err != nil:
		return err
	case !current && tested(m.policy):
		if err = p.update(ctx, m); err == nil && p.hosted != nil {
			err = p.follow(ctx, m)
		}
	default:
		if err = p.awaitBase(ctx, m); err == nil && !m.held {
			err = p.merge(ctx, m, current)
		}
	}
	if needsAuthor(err) {
		return p.giveBack(ctx, m, err)
	}
	return err
}

// hold says on each request why it waits.
func (p *pass) hold(ctx context.Context, requests []*request, why words.Phrase) {
	held := slices.DeleteFunc(slices.Clone(requests), func(m *request) bool {
		return m.failed || m.state.Revision.Refused || words.From(m.state.Revision.Wait, "").String() == why.String()
	})
	for _, m := range held {
		m.state.Revision.Wait = why.Whole()
	}
	// Whatever failed it has asked for another pass, or is tried again by the poll.
	if len(held) > 0 && p.changeAll(ctx, held, unchanged) != nil {
		for _, m := range held {
			m.failed = true
		}
	}
}
