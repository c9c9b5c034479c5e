package merge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// restore puts what a merged revert took out back on the branch of the feature, if that was sent back to be mended. Its parts
// are done, so nobody would write their code again. It returns nil for any other request, and if the base has changed that code since.
//
// This cannot be done before the revert merges: the base would then take the work out of the branch too, when it is merged in.
func (p *pass) restore(ctx context.Context, m *request) (*repository.Change, error) {
	reverter, able := p.remote.(forge.Reverter)
	if m.Reverts == "" || !able {
		return nil, nil
	}
	var feature *task.Task
	err := p.pipeline.SystemRead(ctx, func(tx *call.Tx) (err error) {
		feature, err = review.SentBackBy(ctx, task.Open(tx), m.Task)
		return err
	})
	if err != nil || feature == nil {
		return nil, err
	}
	undone, err := repository.Land(ctx, p.remote, m.MR.Onto, m.MR.Head)
	var head string
	if err == nil {
		head, err = reverter.Revert(ctx, undone.Onto, undone.Result, forge.Commit{
			Base: p.trunk(), At: m.state.Revision.HeadAt.Truncate(time.Second), Message: fmt.Sprintf("Bring back %s\n\n%s took it out.", title(feature), m.Key)})
	}
	branch := mr.Branch(feature.Key)
	if tip := p.tips[branch]; err == nil && tip != head {
		if tip != "" && tip != feature.MR.Head {
			err = p.push(ctx, keptBranch(feature.Key, tip), tip)
		}
		if err == nil {
			err = p.push(ctx, branch, head)
		}
	}
	if _, refused := errors.AsType[*forge.Refusal](err); refused || needsAuthor(err) || errors.Is(err, forge.ErrNoCommit) {
		return nil, nil
	}
	return &repository.Change{Branch: branch, Base: p.trunk(), Head: head, Onto: p.trunk(), Tip: p.trunk()}, err
}
