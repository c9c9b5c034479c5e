package merge

import (
	"context"
	"errors"
	"strings"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
)

// notice is a notice that is kept until the merge that it explains has landed.
type notice struct {
	Code string            `json:"code"`
	Args map[string]string `json:"args"`
}

func noticeOf(says words.Phrase) *notice { return &notice{Code: says.Code(), Args: says.Args} }

func (n *notice) says() words.Phrase { return words.Phrase{Key: "notice." + n.Code, Args: n.Args} }

// whySquash returns the reason why a branch's commits must stay out of the base's history, or nil.
func (p *pass) whySquash(ctx context.Context, m *request, landing repository.Landing) (*notice, error) {
	left, err := repository.ComparerOf(p.remote).Leftovers(ctx, landing.Onto, m.MR.Head, landing.Result)
	if err != nil {
		return nil, err
	}
	if len(left) > 0 {
		return noticeOf(words.New("notice.squashed_files", "branch", p.target(m), "files", call.Clip(strings.Join(left, ", "), 1000))), nil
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
			return noticeOf(words.New("notice.squashed_commits", "branch", p.target(m))), err
		}
	}
	return nil, nil
}
