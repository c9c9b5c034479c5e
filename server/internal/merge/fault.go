package merge

import (
	"context"
	"time"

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
func (r *rival) reword(shown, given string) string {
	gist := review.Gist(given)
	if gist != r.Gist {
		*r = rival{Gist: gist}
	}
	if gist == review.Gist(shown) {
		*r = rival{}
		return shown
	}
	if r.Times++; shown != "" && r.Times < newReasonAfter {
		return shown
	}
	*r = rival{}
	return given
}

// showFault says on the tasks why their repository cannot be worked with. A fault that outlasts a few polls calls a person, once.
func (p *pass) showFault(ctx context.Context, fault error, requests ...*request) error {
	text, now := review.TroublePrefix+fault.Error(), p.pipeline.Now()
	var changed []*request
	lasting := map[string]bool{}
	for _, m := range requests {
		s := &m.state
		switch age := now.Sub(s.FaultAt); {
		case s.Fault == "":
			p.pipeline.Log.WarnContext(ctx, "a merge request waits for its repository", "task", m.Key, "error", fault)
			s.Fault, s.FaultAt, s.FaultNoticed, s.FaultRival = text, now, false, rival{}
		case !s.FaultNoticed && age > 3*p.Poll:
			s.FaultNoticed, lasting[m.Key] = true, !s.Revision.Refused
		case age > faultLife:
			s.Fault, s.FaultAt = s.FaultRival.reword(s.Fault, text), now
		default:
			if wait, stuck := s.waits(m.Task); wait == m.MR.Wait && stuck == m.MR.Stuck {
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
			set.Tx.Notice(t.Project, t.Key, "repository_fault", text, map[string]string{"error": fault.Error()})
		}
		return nil
	})
}

// faultLife is how often a lasting fault's wording is looked at again.
const faultLife = 3 * time.Minute

// waits returns what a task says that it waits for, and the same again if only a person can end that.
// A refusal stands until the merge lands, whatever else goes wrong while it is tried again.
func (s *state) waits(t *task.Task) (wait, stuck string) {
	revision := s.Revision
	switch current := revision.ID == t.Revision; {
	case current && revision.Refused && revision.Wait != "":
		return revision.Wait, revision.Wait
	case s.Fault != "" && s.FaultNoticed:
		return s.Fault, s.Fault
	case s.Fault != "" || !current:
		return s.Fault, ""
	}
	return revision.Wait, ""
}
