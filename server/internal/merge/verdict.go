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
	pull, args := &m.state.Pull, map[string]string{"account": v.Account, "identity": repository.Identity(v.Account)}
	current, waiting := slices.Contains(m.state.Revision.Heads, v.Commit), slices.Contains(pull.Unlinked, v.ID)
	if !current && !waiting && p.pushedSinceFetch(m, v) {
		return nil
	}
	if p.roster.Linked(repository.Identity(v.Account)) == nil {
		if waiting {
			return nil
		}
		pull.Unlinked = append(pull.Unlinked, v.ID)
		return p.notice(ctx, m, "account_unlinked", args, unlinkedText, v.Account, "review", repository.Identity(v.Account))
	}
	pull.Read = append(pull.Read, v.ID)
	if !current {
		args["remarks"] = remarks(v.Comment, v.Lines)
		return p.notice(ctx, m, "verdict_stale", args,
			"The review by %s in Gitea is of an earlier commit, so it does not count.\n\n%s", v.Account, quote(args["remarks"]))
	}
	err := p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		return asLinked(set.Tx, t, v.Account, func() error {
			// The revision was returned already. Its author reads the thread too.
			if text := remarks(v.Comment, v.Lines); t.Status() != api.StatusInReview && text != "" {
				set.Tx.Emit(api.Event{Type: api.EventMessage, Project: t.Project, Task: t.Key, Data: api.EventData{Text: call.Clip(text, maxRemarks)}})
				return nil
			}
			return review.Verdict(ctx, set, t, api.TaskReviewInput{Verdict: v.Verdict, Revision: t.Revision, Comment: v.Comment, Lines: v.Lines}, api.ForgeGitea)
		})
	})
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		args["reason"], args["remarks"] = refusal.Detail, remarks(v.Comment, v.Lines)
		return p.notice(ctx, m, "verdict_refused", args,
			"The review by %s in Gitea does not count: %s.\n\n%s", v.Account, refusal.Detail, quote(args["remarks"]))
	}
	return err
}

// pushedSinceFetch reports a verdict that is ahead of the board, and so is left for a later pass.
func (p *pass) pushedSinceFetch(m *request, v forge.Verdict) bool {
	return v.Commit == m.pull.Head && m.Status() != api.StatusInProgress
}

var errUnlinked = errors.New("the account is linked to no member")

const unlinkedText = "The Gitea account %s is linked to no member, so its %s does not count. " +
	"An owner can link it in the member's settings, or with: teamboard member link NAME %s"

// asLinked runs fn as the member that an account is linked to, with that member's rights.
func asLinked(tx *call.Tx, t *task.Task, account string, fn func() error) error {
	member := tx.Roster.Linked(repository.Identity(account))
	if member == nil {
		return errUnlinked
	}
	actor := call.Actor{Member: member.Member, Via: api.ForgeGitea}
	if !actor.Sees(t.Project) || actor.Kind == api.KindBridge {
		return words.Refuse(api.CodeForbidden, "pull.outsider", "member", member.Name, "project", t.Project)
	}
	if err := cmp.Or(actor.Need(api.LevelWorker, "deed.submit_or_review"), authority.MayWorkIn(actor, tx.Roster, t.Project)); err != nil {
		return err
	}
	return tx.As(actor, fn)
}
