package merge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

const (
	// settleTime is left for a host's call whose answer was lost to finish, before
	// it is repeated: a forge may answer two overlapping squashes with a second, empty commit.
	settleTime = 30 * time.Second
	// maxUnanswered such calls end the merge's hold on the task and on the queue.
	// Should one of them land after all, it is found as a merge by hand is.
	maxUnanswered = 3
	// A transient refusal is tried again after retryPause, for up to maxTries, and then by the poll.
	retryPause = time.Second
	maxTries   = 30
)

// merge records a merge, freezes the task and makes the call. current says that the head contains the base.
func (p *pass) merge(ctx context.Context, m *request, current bool) error {
	revision := &m.state.Revision
	landing, err := repository.Land(ctx, p.remote, p.base(m), m.MR.Head)
	if err != nil {
		return err
	}
	planned := forge.Commit{
		Base: p.base(m), Head: m.MR.Head, Squash: m.policy.Merge == api.MergeSquash, Message: p.mergeMessage(m.Task), At: revision.Merge.At,
	}
	if revision.Squashed = nil; m.joinsBase() {
		planned.Squash = false
	} else if !planned.Squash {
		if revision.Squashed, err = p.whySquash(ctx, m, landing); err != nil {
			return err
		}
		planned.Squash = revision.Squashed != nil
	}
	// Repeating a merge repeats its commit, so that at most one can land.
	if planned != revision.Merge {
		planned.At = p.pipeline.Now().UTC().Truncate(time.Second)
	}
	// The last comparison is of the very commit that is to land. A forge makes its own, from the same two parents.
	commit, err := p.remote.Commit(ctx, planned)
	if err != nil {
		return err
	}
	if same, err := repository.Shows(ctx, p.remote, m.MR.Onto, m.MR.Head, repository.Landing{Onto: planned.Base, Result: commit}); err != nil {
		return err
	} else if !same {
		return p.revise(ctx, m, landing)
	}
	if why, err := repository.WhyBroken(ctx, p.remote, planned.Base, commit); err != nil {
		return err
	} else if why.Key != "" {
		p.next, revision.Wait = m.Key, api.Wording{}
		return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
			return review.Return(ctx, set, t, why, nil)
		})
	}
	revision.Merge, revision.TriedAt, revision.Unanswered = planned, p.pipeline.Now(), 0
	revision.offer(commit)
	err = p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		accepted, err := review.Accepted(ctx, set.Tx, t)
		if err != nil {
			return err
		}
		feature := set.FeatureOf(t)
		if feature != nil && feature.MR.Merging {
			return errChanged // the feature's own pass ends that
		}
		if !accepted[t.Key] || paused(set.Tx.Roster, t.Project) || tested(set.Policy(t)) && !current {
			p.next = m.Key
			return errChanged
		}
		t.MR.Merging, t.MR.Onto = true, planned.Base
		return nil
	})
	if err != nil {
		return err
	}
	return p.land(ctx, m, commit)
}

// resume repeats a recorded merge that follow has not found in the forge.
func (p *pass) resume(ctx context.Context, m *request) error {
	revision := &m.state.Revision
	if p.hosted != nil && p.pipeline.Now().Sub(revision.TriedAt) < settleTime {
		p.next, p.pause = m.Key, 3*retryPause
		return nil
	}
	if revision.Unanswered++; revision.Unanswered >= maxUnanswered {
		why := words.New("merge.no_answer")
		if !m.state.Fault.IsZero() {
			why = review.Cause(words.From(m.state.Fault, ""))
		}
		return p.refused(ctx, m, refusal(why, false))
	}
	commit, err := p.remote.Commit(ctx, revision.Merge)
	if err != nil {
		return err
	}
	if fit, err := p.mayRepeat(ctx, m, commit); err != nil {
		return err
	} else if !fit {
		return p.refused(ctx, m, refusal(words.New("merge.plan_again"), true))
	}
	revision.TriedAt = p.pipeline.Now()
	revision.offer(commit)
	if err := p.remember(ctx, m); err != nil {
		return err
	}
	return p.land(ctx, m, commit)
}

// mayRepeat holds a recorded merge to the rules of a new one, since an earlier release may have recorded it.
func (p *pass) mayRepeat(ctx context.Context, m *request, commit string) (bool, error) {
	planned := m.state.Revision.Merge
	landing := repository.Landing{Onto: planned.Base, Result: commit}
	same, err := repository.Shows(ctx, p.remote, m.MR.Onto, m.MR.Head, landing)
	if err != nil || !same || planned.Squash || m.joinsBase() {
		return same, err
	}
	why, err := p.whySquash(ctx, m, landing)
	return why == nil, err
}

// offer lists a commit that may land. Only a recent one can still be on its way.
func (s *revisionState) offer(commit string) {
	if !slices.Contains(s.Commits, commit) {
		s.Commits = append(s.Commits[max(0, len(s.Commits)-maxUnanswered):], commit)
	}
}

// land makes the call, and then believes only what the forge shows. An unknown outcome leaves the task frozen.
func (p *pass) land(ctx context.Context, m *request, commit string) error {
	var outcome error
	if p.hosted == nil || m.joinsBase() {
		outcome = p.remote.Push(ctx, p.target(m), m.state.Revision.Merge.Base, commit)
	} else {
		outcome = p.mergePull(ctx, m)
	}
	if err := errors.Join(p.fetch(ctx), p.readPull(ctx, m)); err != nil {
		return err
	}
	merged, err := p.recordIfMerged(ctx, m)
	if err != nil {
		return err
	}
	if merged {
		p.next = m.Key
		return nil
	}
	if refusal, ok := errors.AsType[*forge.Refusal](outcome); ok {
		return p.refused(ctx, m, refusal)
	}
	return cmp.Or(outcome, words.Error("merge.not_shown"))
}

// mergePull reads the base once more, since a forge's call guards only the head.
func (p *pass) mergePull(ctx context.Context, m *request) error {
	planned := m.state.Revision.Merge
	if err := p.fetch(ctx); err != nil {
		return err
	}
	if p.base(m) != planned.Base {
		return refusal(words.New("merge.target_moved", "branch", p.target(m)), true)
	}
	return p.hosted.MergePull(ctx, m.state.Pull.Number, planned)
}

// compareLanded looks at the commit that the host made. Its call cannot guard the base, which may have moved at the last moment.
func (p *pass) compareLanded(ctx context.Context, m *request) (*notice, error) {
	landed := repository.Landing{Result: m.pull.MergeCommit}
	err := need(ctx, p.remote, landed.Result)
	if errors.Is(err, forge.ErrNoCommit) {
		return nil, nil // the base has been rewritten since
	} else if err != nil {
		return nil, err
	}
	if landed.Onto, err = repository.Parent(ctx, p.remote, landed.Result); err != nil {
		return nil, err
	}
	if same, err := repository.Shows(ctx, p.remote, m.MR.Onto, m.MR.Head, landed); err != nil || !same {
		return noticeOf(words.New("notice.merged_unshown", "branch", p.target(m), "task", m.Key, "commit", landed.Result)), err
	}
	if !tested(m.policy) || landed.Onto == m.state.Revision.Merge.Base {
		return nil, nil
	}
	return noticeOf(words.New("notice.merged_untested", "branch", p.target(m), "task", m.Key, "commit", landed.Result)), nil
}

// mergedUnshown is the one notice that also calls a person.
const mergedUnshown = "merged_unshown"

func refusal(why words.Phrase, transient bool) *forge.Refusal {
	return &forge.Refusal{Reason: why.String(), Words: why.Wording(), Transient: transient}
}

func (p *pass) refused(ctx context.Context, m *request, refusal *forge.Refusal) error {
	revision := &m.state.Revision
	m.state.Fault = api.Wording{}
	if revision.Tries++; refusal.Transient && revision.Tries < maxTries {
		p.next, p.pause = m.Key, retryPause
	} else {
		if !revision.Refused {
			revision.Wait = api.Wording{}
		}
		revision.Refused, revision.TurnAt = true, time.Time{}
		revision.Wait = revision.Rival.reword(revision.Wait, review.Refused(words.Of(refusal)))
	}
	return p.change(ctx, m, func(_ context.Context, _ *task.Set, t *task.Task) error {
		t.MR.Merging = false
		return nil
	})
}
