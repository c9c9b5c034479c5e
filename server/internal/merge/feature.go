package merge

import (
	"context"
	"errors"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// building reports the open request of a feature that is not in review. What arrives on its branch is then no submission.
func (m *request) building() bool {
	return m.feature && m.MR.Open() && m.Status() != api.StatusInReview
}

// joinsBase reports a part that merges the project's base into its feature's branch. That must stay a true merge, or the
// conflict would remain, so the tracker pushes it itself. The feature's own merge decides what enters the base's history.
func (m *request) joinsBase() bool { return m.Resolves != "" && m.MR.IntoFeature() }

// behind reports a feature that is being built, and whose branch or base has moved. Its holder works on the branch as it was.
func (p *pass) behind(m *request) bool {
	return m.building() && m.Status() != api.StatusInProgress && (p.tips[m.MR.Branch] != m.MR.Head || m.state.Current != p.trunk())
}

// prepareTarget makes the branch of a part's feature, which follows the base until work has merged into it.
func (p *pass) prepareTarget(ctx context.Context, m *request) error {
	if !m.MR.IntoFeature() || m.MR.Merging {
		return nil
	}
	behind, err := repository.Behind(ctx, p.remote, p.tips, p.target(m), p.repo.BaseBranch)
	if err != nil || !behind {
		return err
	}
	return p.push(ctx, p.target(m), p.trunk())
}

// followBuilding is the rest of follow for a feature that is being built. It opens no pull request, but keeps up one that a review has opened.
func (p *pass) followBuilding(ctx context.Context, m *request) error {
	if m.state.Published != m.MR.Head {
		if err := p.publish(ctx, m); err != nil {
			return err
		}
	}
	if m.pull.Number != 0 {
		if err := p.readVerdicts(ctx, m); err != nil {
			return err
		}
	}
	if p.behind(m) {
		if err := p.keepCurrent(ctx, m); err != nil {
			return err
		}
	}
	if m.pull.Number == 0 || !m.MR.Open() {
		return nil
	}
	return p.tell(ctx, m)
}

// keepCurrent merges the base into a feature's branch, and records what that then holds.
func (p *pass) keepCurrent(ctx context.Context, m *request) error {
	if err := p.noteDropped(ctx, m); err != nil {
		return err
	}
	// A branch that was deleted, or reset to the base, is restored.
	tip := p.tips[m.MR.Branch]
	if lost, err := repository.Contains(ctx, p.remote, p.trunk(), tip); err != nil {
		return err
	} else if lost || tip == "" {
		tip = m.MR.Head
	}
	change, err := p.examineFeature(ctx, m, m.MR.Branch, tip)
	if err != nil {
		return err
	}
	if commit, err := p.findSquash(ctx, m, change); err != nil {
		return err
	} else if commit != "" {
		return p.recordMerged(ctx, m, commit)
	}
	if change.Onto == p.trunk() && change.Base != p.trunk() {
		change.Base = p.trunk()
		change.Head, err = p.remote.Commit(ctx, forge.Commit{
			Base: tip, Head: p.trunk(), At: p.pipeline.Now().Truncate(time.Second), Message: "Merge " + p.repo.BaseBranch + " into " + m.MR.Branch})
	}
	if err == nil && change.Head != p.tips[m.MR.Branch] {
		err = p.push(ctx, m.MR.Branch, change.Head)
	}
	if err != nil {
		return err
	}
	m.state.Published, m.state.Current = change.Head, p.trunk()
	if change.Conflict == nil && change.Head == m.MR.Head && change.Onto == m.MR.Onto {
		return p.remember(ctx, m)
	}
	return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error { return review.Grown(ctx, set, t, change) })
}

// findSquash returns the commit by which a person has put a feature's work on the base, if they have.
// A feature whose parts undo each other changes nothing either, but did so before the base moved.
func (p *pass) findSquash(ctx context.Context, m *request, now repository.Change) (string, error) {
	if !now.Empty || now.Head != m.MR.Head {
		return "", nil
	}
	if before, err := repository.Examine(ctx, p.remote, m.MR.Onto, m.MR.Branch, m.MR.Head); err != nil || before.Empty {
		return "", err
	}
	m.state.Revision.Searched = ""
	return p.findChange(ctx, m)
}

// examineFeature says what a feature's branch would do to the base. One that has lost all history
// in common with it is shown from where it was, and returned when it is submitted.
func (p *pass) examineFeature(ctx context.Context, m *request, branch, tip string) (repository.Change, error) {
	change, err := repository.Examine(ctx, p.remote, p.trunk(), branch, tip)
	if errors.Is(err, repository.ErrUnrelated) {
		return repository.Change{Branch: branch, Base: m.MR.Base, Head: tip, Onto: m.MR.Base}, nil
	}
	return change, err
}

// grown says what the branch of a merged part's feature holds. It is nil for any other request, and for a branch with no work of its own.
func (p *pass) grown(ctx context.Context, m *request) (*repository.Change, error) {
	if !m.MR.IntoFeature() {
		return nil, nil
	}
	change, err := p.examineFeature(ctx, m, p.target(m), p.base(m))
	if err != nil || change.Base == change.Head {
		return nil, err
	}
	return &change, nil
}

// join returns what a feature's branch is to hold after a submission that lacks some of it: both, unless they conflict.
func (p *pass) join(ctx context.Context, m *request, tip string) (string, error) {
	both, err := p.remote.Commit(ctx, forge.Commit{
		Base: tip, Head: m.MR.Head, At: m.state.Revision.HeadAt.Truncate(time.Second), Message: "Merge the submission of " + m.Key + " into " + m.MR.Branch})
	if _, conflict := errors.AsType[*forge.Conflict](err); conflict {
		return m.MR.Head, p.keep(ctx, m, tip)
	}
	return both, err
}
