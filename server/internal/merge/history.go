package merge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
)

// notice is a notice that is kept until the merge that it explains has landed.
type notice struct {
	Code string            `json:"code"`
	Text string            `json:"text"`
	Args map[string]string `json:"args"`
}

// whySquash returns the reason why a branch's commits must stay out of the base's history, or nil.
func (p *pass) whySquash(ctx context.Context, m *request, landing repository.Landing) (*notice, error) {
	left, err := repository.ComparerOf(p.remote).Leftovers(ctx, landing.Onto, m.MR.Head, landing.Result)
	if err != nil {
		return nil, err
	}
	args := map[string]string{"branch": p.target(m)}
	if len(left) > 0 {
		args["files"] = call.Clip(strings.Join(left, ", "), 1000)
		return &notice{Code: "squashed_files", Args: args, Text: fmt.Sprintf(
			"The merge was a squash, to keep out of the history of %s what the branch's commits hold and the approved result lacks, in these files: %s",
			p.target(m), args["files"])}, nil
	}
	for _, commit := range m.state.Dropped {
		inHead, err := repository.Contains(ctx, p.remote, m.MR.Head, commit)
		if err != nil && !errors.Is(err, forge.ErrNoCommit) {
			return nil, err
		}
		if !inHead {
			continue
		}
		if restored, err := repository.Contains(ctx, p.remote, landing.Onto, commit); err != nil || !restored {
			return &notice{Code: "squashed_commits", Args: args, Text: fmt.Sprintf(
				"The merge was a squash, since the branch began from commits that %s no longer has.", p.target(m))}, err
		}
	}
	return nil, nil
}
