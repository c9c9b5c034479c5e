package merge

import (
	"context"
	"errors"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/repository"
)

// tidy does what is left in the forge once a merge request has merged or closed.
func (p *pass) tidy(ctx context.Context, m *request) error {
	if err := p.closePull(ctx, m); err != nil {
		return err
	}
	if m.MR.State == api.MRMerged {
		if err := p.deleteMerged(ctx, m); err != nil {
			return err
		}
	}
	m.state.Fault, m.state.Revision.Wait, m.settled = api.Wording{}, api.Wording{}, true
	return p.show(ctx, m)
}

func (p *pass) closePull(ctx context.Context, m *request) (err error) {
	if m.pull.State != api.MRMerged {
		if err := p.readPull(ctx, m); err != nil {
			return err
		}
	}
	if m.pull.Number == 0 && p.hosted != nil {
		m.pull, err = p.findPull(ctx, m)
	}
	// One that was closed by hand and is open again is for adoptPulls, unless that has made a revision of it already.
	if err != nil || m.pull.State != api.MROpen || m.state.Pull.Closed && m.state.Pull.Revision == m.Revision {
		return err
	}
	if m.MR.State == api.MRClosed && m.MR.Onto != "" {
		if err := p.tell(ctx, m); err != nil {
			return err
		}
	}
	m.state.Pull.Closed, m.state.Pull.Revision = true, m.Revision
	return p.hosted.ClosePull(ctx, m.pull.Number)
}

// deleteMerged deletes those of the task's branches that hold nothing but merged commits.
func (p *pass) deleteMerged(ctx context.Context, m *request) error {
	gone := map[string]string{}
	for branch, tip := range p.tips {
		if !ownedBy(m, branch) || branch == p.repo.BaseBranch {
			continue
		}
		merged, err := repository.Contains(ctx, p.remote, p.base(m), tip)
		if err == nil && !merged {
			merged, err = repository.Contains(ctx, p.remote, m.MR.Head, tip)
		}
		if err != nil && !errors.Is(err, forge.ErrNoCommit) {
			return err
		}
		if merged {
			gone[branch] = tip
		}
	}
	// A branch that is protected, or has just moved, may stay.
	err := p.remote.Delete(ctx, gone)
	if _, refused := errors.AsType[*forge.Refusal](err); refused {
		return nil
	}
	return err
}

func ownedBy(m *request, branch string) bool {
	return branch == m.MR.Branch || branch == mr.Branch(m.Key) || (m.Reverts != "" && strings.HasPrefix(branch, revertBranches(m.Reverts))) ||
		strings.HasPrefix(branch, repository.BranchPrefix+"runs/"+m.Key+"/") || strings.HasPrefix(branch, repository.BranchPrefix+"kept/"+m.Key+"/")
}
