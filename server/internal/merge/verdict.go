package merge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

const maxRemarks = 20_000

// readVerdicts counts the reviews given in the forge, each once.
func (p *pass) readVerdicts(ctx context.Context, m *request) error {
	verdicts, err := p.hosted.Verdicts(ctx, m.pull.Number, m.state.Pull.Read)
	for _, verdict := range verdicts {
		if err == nil {
			err = p.readVerdict(ctx, m, verdict)
		}
	}
	return err
}

func (p *pass) readVerdict(ctx context.Context, m *request, v forge.Verdict) error {
	pull, identity := &m.state.Pull, p.identity(v.Account)
	current, waiting := slices.Contains(m.state.Revision.Heads, v.Commit), slices.Contains(pull.Unlinked, v.ID)
	if !current && !waiting && p.pushedSinceFetch(m, v) {
		return nil
	}
	if p.roster.Linked(identity) == nil {
		if waiting {
			return nil
		}
		pull.Unlinked = append(pull.Unlinked, v.ID)
		return p.notice(ctx, m, words.New("notice.account_unlinked", "account", v.Account, "identity", identity))
	}
	pull.Read = append(pull.Read, v.ID)
	if !current {
		return p.notice(ctx, m, words.New("notice.verdict_stale", "account", v.Account, "identity", identity, "remarks", quote(remarks(v.Comment, v.Lines))))
	}
	err := p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		return p.asLinked(set.Tx, t, v.Account, func() error {
			// The revision was returned already. Its author reads the thread too.
			if text := remarks(v.Comment, v.Lines); t.Status() != api.StatusInReview && text != "" {
				set.Tx.Emit(api.Event{Type: api.EventMessage, Project: t.Project, Task: t.Key, Data: api.EventData{Text: call.Clip(text, maxRemarks)}})
				return nil
			}
			return review.Verdict(ctx, set, t, api.TaskReviewInput{Verdict: v.Verdict, Revision: t.Revision, Comment: v.Comment, Lines: v.Lines}, p.repo.Forge)
		})
	})
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return p.notice(ctx, m, words.New("notice.verdict_refused", "account", v.Account, "identity", identity, "reason", refusal, "remarks", quote(remarks(v.Comment, v.Lines))))
	}
	return err
}

// pushedSinceFetch reports a verdict that is ahead of the board, and so is left for a later pass.
func (p *pass) pushedSinceFetch(m *request, v forge.Verdict) bool {
	return v.Commit == m.pull.Head && m.Status() != api.StatusInProgress
}

func (p *pass) identity(account string) string { return repository.Identity(p.repo.Forge, account) }

var errUnlinked = errors.New("the account is linked to no member")

// asLinked runs fn as the member that an account is linked to, with that member's rights.
func (p *pass) asLinked(tx *call.Tx, t *task.Task, account string, fn func() error) error {
	member := tx.Roster.Linked(p.identity(account))
	if member == nil {
		return errUnlinked
	}
	actor := call.Actor{Member: member.Member, Via: p.repo.Forge}
	if !actor.Sees(t.Project) || actor.Kind == api.KindBridge {
		return words.Refuse(api.CodeForbidden, "pull.outsider", "member", member.Name, "project", t.Project)
	}
	if err := cmp.Or(actor.Need(api.LevelWorker, "deed.submit_or_review"), authority.MayWorkIn(actor, tx.Roster, t.Project)); err != nil {
		return err
	}
	return tx.As(actor, fn)
}
