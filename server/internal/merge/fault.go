package merge

import (
	"context"
	"errors"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// newReasonAfter is how many times in a row a reason must be given before it replaces the one that a task shows.
const newReasonAfter = 3

// rival is a reason that differs from the one that a task shows.
type rival struct {
	Gist  string `json:"gist"`
	Times int    `json:"times"`
}

// reword returns the reason to show. Some remotes word each answer differently, and each new wording would be an event.
func (r *rival) reword(shown api.Wording, given words.Phrase) api.Wording {
	gist := review.Gist(given.String())
	if gist != r.Gist {
		*r = rival{Gist: gist}
	}
	if gist == review.Gist(words.From(shown, "").String()) {
		*r = rival{}
		return shown
	}
	if r.Times++; !shown.IsZero() && r.Times < newReasonAfter {
		return shown
	}
	*r = rival{}
	return given.Whole()
}

// showFault says on the tasks why their repository cannot be worked with. A fault that outlasts a few polls calls a person, once.
// A rate limit calls nobody, since it ends by itself.
func (p *pass) showFault(ctx context.Context, fault error, requests ...*request) error {
	text, now := review.Trouble(words.Of(fault)), p.pipeline.Now()
	var changed []*request
	lasting := map[string]bool{}
	for _, m := range requests {
		s := &m.state
		switch age := now.Sub(s.FaultAt); {
		case s.Fault.IsZero():
			p.pipeline.Log.WarnContext(ctx, "a merge request waits for its repository", "task", m.Key, "error", fault)
			s.Fault, s.FaultAt, s.FaultNoticed, s.FaultRival = text.Whole(), now, false, rival{}
		case !s.FaultNoticed && age > 3*p.Poll && !errors.Is(fault, forge.ErrRateLimited):
			s.FaultNoticed, lasting[m.Key] = true, !s.Revision.Refused
		case age > faultLife:
			s.Fault, s.FaultAt = s.FaultRival.reword(s.Fault, text), now
		default:
			if wait, stuck := s.waits(m.Task); wait.String() == m.MR.Wait && stuck == m.MR.Stuck {
				continue
			}
		}
		changed = append(changed, m)
	}
	if len(changed) == 0 {
		return nil
	}
	return p.changeAll(ctx, changed, func(_ context.Context, set *task.Set, t *task.Task) error {
		if lasting[t.Key] {
			set.Tx.Notice(t.Project, t.Key, words.New("notice.repository_fault", "error", fault))
		}
		return nil
	})
}

// faultLife is how often a lasting fault's wording is looked at again.
const faultLife = 3 * time.Minute

// waits returns what a task says that it waits for, and the same again if only a person can end that.
// A refusal stands until the merge lands, whatever else goes wrong while it is tried again.
func (s *state) waits(t *task.Task) (wait words.Phrase, stuck string) {
	revision := s.Revision
	fault, wait := words.From(s.Fault, ""), words.From(revision.Wait, "")
	switch current := revision.ID == t.Revision; {
	case current && revision.Refused && !revision.Wait.IsZero():
		return wait, wait.String()
	case !s.Fault.IsZero() && s.FaultNoticed:
		return fault, fault.String()
	case !s.Fault.IsZero() || !current:
		return fault, ""
	}
	return wait, ""
}
