package merge

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mergedb"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// adoptPulls makes submissions of the pull requests that people opened, or reopened, by hand.
func (p *pass) adoptPulls(ctx context.Context, requests []*request) error {
	pulls, err := p.hosted.OpenPulls(ctx)
	if err != nil {
		return nil // Open merge requests show the fault, and without any there is nothing to say.
	}
	keyForm := regexp.MustCompile(`(?i)(?:^|[^a-z0-9])(` + p.project + `-[0-9]+)`)
	for _, pull := range pulls {
		match := keyForm.FindStringSubmatch(pull.Branch + " " + pull.Title)
		known := slices.ContainsFunc(requests, func(m *request) bool { return m.MR.Open() && m.MR.Branch == pull.Branch })
		if match == nil || known || pull.Fork || p.tips[pull.Branch] == "" || p.tips[pull.BaseBranch] == "" ||
			(pull.BaseBranch != p.repo.BaseBranch && !strings.HasPrefix(pull.BaseBranch, repository.BranchPrefix)) {
			continue
		}
		err = errors.Join(err, p.adopt(ctx, pull, strings.ToUpper(match[1])))
	}
	return err
}

func (p *pass) adopt(ctx context.Context, pull forge.Pull, key string) error {
	var wanted bool
	err := p.pipeline.SystemRead(ctx, func(tx *call.Tx) error {
		found, err := task.Open(tx).Load(ctx, []string{key})
		wanted = len(found) > 0 && awaits(found[0], pull)
		return err
	})
	if err != nil || !wanted {
		return err
	}
	change, err := repository.Examine(ctx, p.remote, p.tips[pull.BaseBranch], pull.Branch, p.tips[pull.Branch])
	if change.Empty || errors.Is(err, repository.ErrUnrelated) {
		return nil
	} else if err != nil {
		return err
	}
	change.Own = true
	resume := p.watchdog.rest()
	err = p.pipeline.System(ctx, func(tx *call.Tx) error { return p.submitPull(ctx, tx, key, pull, change) })
	resume()
	if errors.Is(err, errUnlinked) {
		return p.noticeOnce(ctx, key, words.New("notice.account_unlinked", "account", pull.Author, "identity", p.identity(pull.Author), "url", pull.URL))
	} else if refusal, ok := errors.AsType[*api.Error](err); ok {
		return p.noticeOnce(ctx, key, words.New("notice.pull_refused", "account", pull.Author, "identity", p.identity(pull.Author), "url", pull.URL, "reason", refusal))
	}
	return err
}

// awaits reports whether a pull request may become a task's submission. The tracker's own do only by being reopened.
func awaits(t *task.Task, pull forge.Pull) bool {
	if t.Status().Closed() || t.MR.Open() || t.Draft {
		return false
	}
	if t.MR.Exists() && t.MR.URL == pull.URL {
		return t.Status() == api.StatusRejected
	}
	return pull.Branch != mr.Branch(t.Key)
}

func (p *pass) submitPull(ctx context.Context, tx *call.Tx, key string, pull forge.Pull, change repository.Change) error {
	set := task.Open(tx)
	t, err := set.Find(ctx, key)
	if err != nil || !awaits(t, pull) {
		return err
	}
	propose := func() error {
		if err := review.Propose(ctx, set, t, &change); err != nil {
			return err
		}
		setURL(set, t, pull.URL)
		return review.Save(ctx, set)
	}
	switch target := set.Target(t); {
	case pull.BaseBranch != target:
		return words.Refuse(api.CodeConflict, "pull.other_target", "branch", target)
	case t.MR.Exists() && t.MR.URL == pull.URL:
		return propose()
	case set.IsFeature(t):
		return words.Refuse(api.CodeConflict, "pull.feature", "branch", mr.Branch(t.Key))
	}
	return p.asLinked(tx, t, pull.Author, func() error {
		switch {
		case t.Holder != "" && t.Holder != tx.Actor.Name:
			return words.Refuse(api.CodeConflict, "pull.held", "member", t.Holder)
		case t.Status() == api.StatusInReview:
			return words.Refuse(api.CodeConflict, "pull.other_submission")
		case set.AwaitsPlan(t):
			return words.Refuse(api.CodeConflict, "pull.plan_unapproved")
		}
		t.Result, t.Outcome = cmp.Or(pull.Body, pull.Title), ""
		if err := set.AddPullAuthor(ctx, t); err != nil {
			return err
		}
		return propose()
	})
}

func (p *pass) noticeOnce(ctx context.Context, key string, says words.Phrase) error {
	return p.pipeline.SystemAs(ctx, call.Shared, func(tx *call.Tx) error {
		if project := tx.Roster.Projects[p.project]; project == nil || project.Archived {
			return nil // the pass has outlasted it
		}
		added, err := mergedb.New(tx).MergeNoticePull(ctx, says.Args["url"], says.Code())
		if added > 0 {
			tx.Notice(p.project, key, says)
		}
		return err
	})
}
