package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// followBranch moves the task's branch to a submitted head, or takes in a push by someone else.
func (p *pass) followBranch(ctx context.Context, m *request) error {
	if m.state.Published != m.MR.Head {
		if err := p.publish(ctx, m); err != nil {
			return err
		}
	}
	tip := p.tips[m.MR.Branch]
	switch {
	case tip == m.MR.Head:
		return nil
	case tip == "":
		return p.push(ctx, m.MR.Branch, m.MR.Head)
	case m.Status() == api.StatusInProgress:
		return nil // the next submission keeps whatever it lacks
	case tip == m.state.Revision.Update && m.Status() == api.StatusInReview:
		return p.recordUpdate(ctx, m)
	case tip == m.state.Revision.Update:
		return nil
	}
	return p.takePush(ctx, m, tip)
}

func (p *pass) publish(ctx context.Context, m *request) error {
	tip, to := p.tips[m.MR.Branch], m.MR.Head
	if tip != "" && (tip != m.state.Published || m.feature) {
		base, err := p.remote.MergeBase(ctx, tip, m.MR.Head)
		switch {
		case err != nil || base == tip:
		case base == m.MR.Head:
			to = tip
		case m.feature && base != "":
			to, err = p.join(ctx, m, tip)
		default:
			err = p.keep(ctx, m, tip)
		}
		if err != nil {
			return err
		}
	}
	if to != tip {
		if err := p.push(ctx, m.MR.Branch, to); err != nil {
			return err
		}
	}
	// The push is a fact even if the task has changed since.
	m.state.Published = m.MR.Head
	if err := p.remember(ctx, m); err != nil {
		return err
	}
	// Later runs start here, since the submitted branch is its owner's to move or delete.
	return p.change(ctx, m, func(_ context.Context, _ *task.Set, t *task.Task) error {
		t.MR.Source = t.MR.Branch
		return nil
	})
}

// keep saves commits that someone pushed to the task's branch before a submission replaces them.
func (p *pass) keep(ctx context.Context, m *request, tip string) error {
	branch := keptBranch(m.Key, tip)
	if err := p.push(ctx, branch, tip); err != nil {
		return err
	}
	return p.notice(ctx, m, words.New("notice.commits_kept", "branch", branch))
}

func keptBranch(key, tip string) string {
	return fmt.Sprintf("%skept/%s/%.10s", repository.BranchPrefix, key, tip)
}

// takePush makes a new revision of what someone else pushed.
func (p *pass) takePush(ctx context.Context, m *request, tip string) error {
	change, err := repository.Examine(ctx, p.remote, p.base(m), m.MR.Branch, tip)
	switch {
	case errors.Is(err, repository.ErrUnrelated):
		return words.New("merge.unrelated_push", "branch", m.MR.Branch, "target", p.target(m))
	case err != nil:
		return err
	case change.Base == tip:
		// A branch reset to the base would pass for merged. Like a deleted one, it is restored.
		return p.push(ctx, m.MR.Branch, m.MR.Head)
	case change.Empty:
		// The push may have come with a merge by hand, or else it has undone the work.
		if commit, err := p.findChange(ctx, m); err != nil {
			return err
		} else if commit != "" {
			return p.recordMerged(ctx, m, commit)
		}
	}
	if err := p.noteDropped(ctx, m); err != nil {
		return err
	}
	return p.propose(ctx, m, change, func(*task.Set, *task.Task) {})
}

func (p *pass) mergeBaseIn(ctx context.Context, m *request) (string, error) {
	return p.remote.Commit(ctx, forge.Commit{
		Base: m.MR.Head, Head: p.base(m), At: m.state.Revision.HeadAt.Truncate(time.Second),
		Message: fmt.Sprintf("Merge %s into %s", p.target(m), m.MR.Branch),
	})
}

// update merges the base into the branch, so that checks see what would land.
func (p *pass) update(ctx context.Context, m *request) error {
	commit, err := p.mergeBaseIn(ctx, m)
	if err != nil {
		return err
	}
	m.state.Revision.Update = commit
	if err := p.show(ctx, m); err != nil {
		return err
	}
	if err := p.push(ctx, m.MR.Branch, commit); err != nil {
		if refusal, ok := errors.AsType[*forge.Refusal](err); ok && refusal.Transient {
			p.next = m.Key
			return errChanged
		}
		return err
	}
	return p.recordUpdate(ctx, m)
}

func (p *pass) recordUpdate(ctx context.Context, m *request) error {
	revision := &m.state.Revision
	head := revision.Update
	base, err := p.remote.MergeBase(ctx, p.base(m), head)
	if err != nil {
		return err
	}
	// The approvals pass to the new head only with the change that they were given for.
	if same, err := repository.Shows(ctx, p.remote, m.MR.Onto, m.MR.Head, repository.Landing{Onto: cmp.Or(base, head), Result: head}); err != nil {
		return err
	} else if !same {
		return p.takePush(ctx, m, head)
	}
	m.state.Published, revision.Heads, revision.HeadAt = head, append(revision.Heads, head), p.pipeline.Now()
	if revision.Tries = 0; !revision.Refused {
		revision.Wait = api.Wording{}
	}
	if !revision.Refused && !p.hasTurn(m) {
		revision.TurnAt = p.pipeline.Now()
	}
	return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		return review.Rebased(ctx, set, t, base, head)
	})
}

func (p *pass) notice(ctx context.Context, m *request, says words.Phrase) error {
	return p.change(ctx, m, func(_ context.Context, set *task.Set, t *task.Task) error {
		set.Tx.Notice(t.Project, t.Key, says)
		return nil
	})
}
