package merge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// maxSteps bounds how many of the base's new commits are searched for a change that was merged by hand and then edited.
const maxSteps = 100

// baseMoved reports an open request that has not been compared with the base's present tip.
func (p *pass) baseMoved(m *request) bool {
	if m.building() {
		return false // it is not compared, but kept current
	}
	revision := m.state.Revision
	if m.Status() != api.StatusInReview && revision.ID == m.Revision && revision.Searched == p.base(m) {
		return false
	}
	return m.MR.Open() && m.MR.Onto != p.base(m)
}

// compare works out afresh what a request would do to a base that has moved.
// The same change keeps its revision, a different one gets a new revision, and one that conflicts returns to its author.
func (p *pass) compare(ctx context.Context, m *request) error {
	if !p.baseMoved(m) {
		return nil
	}
	if err := p.noteDropped(ctx, m); err != nil {
		return err
	}
	landing, unmergeable := repository.Land(ctx, p.remote, p.base(m), m.MR.Head)
	if unmergeable != nil && !needsAuthor(unmergeable) {
		return unmergeable
	}
	if unmergeable == nil {
		if same, err := repository.Shows(ctx, p.remote, m.MR.Onto, m.MR.Head, landing); same || err != nil {
			m.stands = same
			return err
		}
	}
	switch commit, err := p.findChange(ctx, m); {
	case err != nil:
		return err
	case commit != "":
		return p.recordMerged(ctx, m, commit)
	case m.Status() != api.StatusInReview:
		m.state.Revision.Searched = p.base(m)
		return p.remember(ctx, m)
	case unmergeable != nil:
		return p.giveBack(ctx, m, unmergeable)
	}
	return p.revise(ctx, m, landing)
}

func needsAuthor(err error) bool {
	_, conflict := errors.AsType[*forge.Conflict](err)
	return conflict || errors.Is(err, repository.ErrUnrelated)
}

// noteDropped remembers a commit that the head has from the base, and that the base no longer has.
func (p *pass) noteDropped(ctx context.Context, m *request) error {
	kept, err := repository.Contains(ctx, p.remote, p.base(m), m.MR.Base)
	if err != nil || kept {
		return err
	}
	// The oldest is in every branch that has any of them.
	dropped, err := repository.ComparerOf(p.remote).Steps(ctx, p.base(m), m.MR.Base)
	if err != nil || len(dropped) == 0 || slices.Contains(m.state.Dropped, dropped[0]) {
		return err
	}
	m.state.Dropped = append(m.state.Dropped, dropped[0])
	return p.remember(ctx, m)
}

// findChange returns the first of the base's new commits that has the whole change, as after a squash or a rebase by hand.
func (p *pass) findChange(ctx context.Context, m *request) (string, error) {
	steps, err := repository.ComparerOf(p.remote).Steps(ctx, cmp.Or(m.state.Revision.Searched, m.MR.Onto), p.base(m))
	if err != nil {
		return "", err
	}
	for _, commit := range slices.Compact(append(steps[:min(len(steps), maxSteps)], p.base(m))) {
		change, err := repository.Examine(ctx, p.remote, commit, m.MR.Branch, m.MR.Head)
		if err != nil && !errors.Is(err, repository.ErrUnrelated) {
			return "", err
		}
		if change.Empty {
			return commit, nil
		}
	}
	return "", nil
}

// giveBack returns a change that does not merge to its author, and frees its place in the queue.
func (p *pass) giveBack(ctx context.Context, m *request, cause error) error {
	p.next, m.state.Revision.Wait, m.state.Revision.Searched = m.Key, api.Wording{}, p.base(m)
	return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		if conflict, ok := errors.AsType[*forge.Conflict](cause); ok {
			return review.ReturnConflict(ctx, set, t, conflict, p.base(m))
		}
		return review.Return(ctx, set, t, words.New("returned.replaced", "branch", p.target(m)), nil)
	})
}

// revise makes a new revision of a head whose effect on the base has changed.
func (p *pass) revise(ctx context.Context, m *request, landing repository.Landing) error {
	change := repository.Change{Branch: m.MR.Branch, Base: landing.Base, Head: m.MR.Head, Onto: landing.Onto}
	if p.hosted != nil {
		// A host ties its diff and its approvals to the head, so the new revision needs a head of its own, with the base in it.
		var err error
		if change, err = p.pushBaseIn(ctx, m); err != nil {
			return err
		}
	}
	p.next = m.Key
	return p.propose(ctx, m, change, func(set *task.Set, t *task.Task) {
		set.Tx.Notice(t.Project, t.Key, words.New("notice.change_differs", "branch", p.target(m)))
	})
}

// untangle gives a head that has several merge bases a new revision with the base in it.
// A host shows the diff from just one of them, which can leave out a part of what would land.
func (p *pass) untangle(ctx context.Context, m *request) error {
	if m.Status() != api.StatusInReview {
		return nil
	}
	bases, err := repository.ComparerOf(p.remote).MergeBases(ctx, p.base(m), m.MR.Head)
	if err != nil || len(bases) < 2 {
		return err
	}
	change, err := p.pushBaseIn(ctx, m)
	if err != nil {
		return err
	}
	p.next = m.Key
	return p.propose(ctx, m, change, func(*task.Set, *task.Task) {})
}

// pushBaseIn merges the base into the task's branch, and returns what that then holds.
func (p *pass) pushBaseIn(ctx context.Context, m *request) (repository.Change, error) {
	head, err := p.mergeBaseIn(ctx, m)
	if err == nil {
		err = p.push(ctx, m.MR.Branch, head)
	}
	if err != nil {
		return repository.Change{}, err
	}
	return repository.Examine(ctx, p.remote, p.base(m), m.MR.Branch, head)
}

// propose makes a new revision of what the task's branch holds.
func (p *pass) propose(ctx context.Context, m *request, change repository.Change, explain func(*task.Set, *task.Task)) error {
	m.state.Published, m.state.Revision = change.Head, revisionState{}
	err := p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		explain(set, t)
		return review.Propose(ctx, set, t, &change)
	})
	if err != nil {
		return err
	}
	return p.noteRevision(ctx, m)
}

// keepStanding shows the unchanged changes for one target against its new tip. No task shows that, so there is no event.
func (p *pass) keepStanding(ctx context.Context, requests []*request) {
	standing := slices.DeleteFunc(slices.Clone(requests), func(m *request) bool { return !m.stands || m.failed || !m.MR.Open() })
	if len(standing) == 0 {
		return
	}
	// After a failure they are compared again, by the next pass and before any merge.
	_ = p.changeAll(ctx, standing, func(_ context.Context, _ *task.Set, t *task.Task) error {
		t.MR.Onto = p.base(standing[0])
		return nil
	})
}

// readSubmission inspects a submission that was taken while the repository did not answer.
func (p *pass) readSubmission(ctx context.Context, m *request) error {
	change, err := repository.Find(ctx, p.remote, p.tips, p.target(m), m.MR.Source, m.MR.Head)
	wrong, refused := errors.AsType[*api.Error](err)
	if err != nil && !refused {
		return err
	}
	m.state.Fault, m.state.Revision = api.Wording{}, revisionState{}
	return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		if !refused && t.Status() == api.StatusInReview {
			return review.Propose(ctx, set, t, &change)
		}
		if !refused && m.building() {
			return review.Grown(ctx, set, t, change) // it came with a split
		}
		// The next run starts from an earlier submission, if there was one.
		if t.MR.Source = ""; p.tips[t.MR.Branch] != "" {
			t.MR.Source = t.MR.Branch
		}
		return review.Closed(ctx, set, t, words.New("returned.unusable", "reason", cmp.Or(wrong, &api.Error{})))
	})
}
