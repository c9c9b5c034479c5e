package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mergedb"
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
		known := slices.ContainsFunc(requests, func(m *request) bool { return m.HasOpenMR() && m.MR.Branch == pull.Branch })
		if match == nil || known || pull.Fork || pull.BaseBranch != p.repo.BaseBranch || p.tips[pull.Branch] == "" {
			continue
		}
		err = errors.Join(err, p.adopt(ctx, pull, strings.ToUpper(match[1])))
	}
	return err
}

func (p *pass) adopt(ctx context.Context, pull forge.Pull, key string) error {
	var wanted bool
	err := p.pipeline.SystemRead(ctx, func(tx *call.Tx) error {
		found, err := task.LoadAll(ctx, tx, []string{key})
		wanted = len(found) > 0 && awaits(found[0], pull)
		return err
	})
	if err != nil || !wanted {
		return err
	}
	change := review.Change{Branch: pull.Branch, Head: p.tips[pull.Branch], Own: true}
	if change.Base, err = p.remote.MergeBase(ctx, p.base(), change.Head); err != nil || change.Base == "" || change.Base == change.Head {
		return err
	}
	err = p.pipeline.System(ctx, func(tx *call.Tx) error { return p.submitPull(ctx, tx, key, pull, change) })
	args := map[string]string{"account": pull.Author, "identity": identity(pull.Author), "url": pull.URL}
	if errors.Is(err, errUnlinked) {
		return p.noticeOnce(ctx, key, "account_unlinked", args, fmt.Sprintf(unlinkedText, pull.Author, "pull request", identity(pull.Author)))
	} else if refusal, ok := errors.AsType[*api.Error](err); ok {
		args["reason"] = refusal.Detail
		return p.noticeOnce(ctx, key, "pull_refused", args, fmt.Sprintf("%s is not taken as this task's submission: %s.", pull.URL, refusal.Detail))
	}
	return err
}

// awaits reports whether a pull request may become a task's submission. The tracker's own do only by being reopened.
func awaits(t *task.Task, pull forge.Pull) bool {
	if t.Status.Closed() || t.HasOpenMR() || t.Draft {
		return false
	}
	if t.MR != nil && t.MR.URL == pull.URL {
		return t.Status == api.StatusRejected
	}
	return pull.Branch != review.Branch(t.Key)
}

func (p *pass) submitPull(ctx context.Context, tx *call.Tx, key string, pull forge.Pull, change review.Change) error {
	t, err := task.Find(ctx, tx, key)
	if err != nil || !awaits(t, pull) {
		return err
	}
	propose := func() error {
		if err := p.reviews.Propose(ctx, tx, t, &change); err != nil {
			return err
		}
		return p.reviews.SetURL(ctx, tx, t, pull.URL)
	}
	if t.MR != nil && t.MR.URL == pull.URL {
		return propose()
	}
	return asLinked(tx, t, pull.Author, func() error {
		switch {
		case t.Holder != "" && t.Holder != tx.Actor.Name:
			return api.Errorf(api.CodeConflict, "%s holds the task", t.Holder)
		case t.Status == api.StatusInReview:
			return api.Errorf(api.CodeConflict, "another submission is in review")
		case slices.ContainsFunc(t.WaitingFor, func(w api.Wait) bool { return w.Code == api.WaitPlan }):
			return api.Errorf(api.CodeConflict, "the plan that the task belongs to is not approved")
		}
		t.Result, t.Outcome, t.LastHolder = cmp.Or(pull.Body, pull.Title), "", tx.Actor.Name
		if !slices.Contains(t.Holders, tx.Actor.Name) {
			t.Holders = append(slices.Clip(t.Holders), tx.Actor.Name)
		}
		return propose()
	})
}

func (p *pass) noticeOnce(ctx context.Context, key, code string, args map[string]string, text string) error {
	return p.pipeline.SystemAs(ctx, call.Unlocked, func(tx *call.Tx) error {
		added, err := mergedb.New(tx).MergeNoticePull(ctx, args["url"], code)
		if added > 0 {
			tx.Notice(p.project, key, code, text, args)
		}
		return err
	})
}
