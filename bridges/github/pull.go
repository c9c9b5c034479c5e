package github

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

func (r *repository) OpenPulls(ctx context.Context) ([]forge.Pull, error) {
	open, err := r.openPulls(ctx, 0)
	var pulls []forge.Pull
	for _, pull := range open {
		pulls = append(pulls, pullOf(pull))
	}
	return pulls, r.displayError(err)
}

func (r *repository) Pull(ctx context.Context, number int64) (forge.Pull, error) {
	pull, err := r.readPull(ctx, number)
	if statusOf(err) == http.StatusNotFound {
		// GitHub hides a repository in the same way, which must not read as a deletion.
		if _, _, err := r.api.Repositories.Get(ctx, r.owner, r.name); err == nil {
			return forge.Pull{Number: number, State: api.MRClosed}, nil
		}
	}
	if err != nil {
		return forge.Pull{}, r.displayError(err)
	}
	r.listed.noteRead(number, pull.GetUpdatedAt().Time)
	return pullOf(pull), nil
}

func (r *repository) readPull(ctx context.Context, number int64) (*sdk.PullRequest, error) {
	if r.listed.mayAnswer(number) {
		open, err := r.openPulls(ctx, listingLife)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(open, func(p *sdk.PullRequest) bool { return int64(p.GetNumber()) == number }); i >= 0 {
			return open[i], nil
		}
	}
	pull, _, err := r.api.PullRequests.Get(ctx, r.owner, r.name, int(number))
	return pull, err
}

func (r *repository) PutPull(ctx context.Context, want forge.Pull) (forge.Pull, error) {
	title, body := clip(want.Title, maxTitle), clip(want.Body, maxBody)
	if want.Number != 0 {
		return r.editPull(ctx, want.Number, &sdk.PullRequest{Title: title, Body: body})
	}
	pull, _, err := r.api.PullRequests.Create(ctx, r.owner, r.name, sdk.CreatePullRequest{Head: want.Branch, Base: want.BaseBranch, Title: title, Body: body})
	if err != nil {
		return forge.Pull{}, r.displayError(err)
	}
	r.listed.noteWrite(int64(pull.GetNumber()))
	return pullOf(pull), nil
}

func (r *repository) RetargetPull(ctx context.Context, number int64, baseBranch string) (forge.Pull, error) {
	return r.editPull(ctx, number, &sdk.PullRequest{Base: &sdk.PullRequestBranch{Ref: &baseBranch}})
}

func (r *repository) ClosePull(ctx context.Context, number int64) error {
	_, err := r.editPull(ctx, number, &sdk.PullRequest{State: new("closed")})
	return err
}

func (r *repository) editPull(ctx context.Context, number int64, edit *sdk.PullRequest) (forge.Pull, error) {
	defer r.listed.noteWrite(number)
	pull, _, err := r.api.PullRequests.Edit(ctx, r.owner, r.name, int(number), edit)
	if err != nil {
		return forge.Pull{}, r.displayError(err)
	}
	return pullOf(pull), nil
}

// lagging matches the refusals that GitHub gives for some seconds after a push or a new status. They share the
// status 405 with those of branch protection and of rulesets, which last.
var lagging = regexp.MustCompile(`(?i)branch was modified|not mergeable|already in progress|status checks? .*(expected|pending|in progress)`)

func (r *repository) MergePull(ctx context.Context, number int64, c forge.Commit) error {
	defer r.listed.noteWrite(number)
	title, message, _ := strings.Cut(c.Message, "\n")
	options := &sdk.PullRequestOptions{CommitTitle: title, SHA: c.Head, MergeMethod: "merge", DontDefaultIfBlank: true}
	if c.Squash {
		options.MergeMethod = "squash"
	}
	_, _, err := r.api.PullRequests.Merge(ctx, r.owner, r.name, int(number), strings.TrimSpace(message), options)
	if status := statusOf(err); status/100 == 4 {
		reason := r.reason(err)
		return found.Refusal(words.New("github.refuses", "reason", reason), status == http.StatusConflict || lagging.MatchString(reason))
	}
	return r.displayError(err)
}

func pullOf(p *sdk.PullRequest) forge.Pull {
	head, base := p.GetHead(), p.GetBase()
	pull := forge.Pull{
		Number: int64(p.GetNumber()), URL: hosting.Storable(p.GetHTMLURL()), Title: hosting.Storable(p.GetTitle()), Body: hosting.Storable(p.GetBody()),
		Author: p.GetUser().GetLogin(), Branch: head.GetRef(), Head: head.GetSHA(), BaseBranch: base.GetRef(), State: api.MROpen,
		// A fork that was deleted is null.
		Fork: head.GetRepo().GetID() != base.GetRepo().GetID(),
	}
	switch {
	case p.MergedAt != nil:
		// Until then merge_commit_sha names a trial merge.
		pull.State, pull.MergeCommit = api.MRMerged, p.GetMergeCommitSHA()
	case p.GetState() == "closed":
		pull.State = api.MRClosed
	}
	return pull
}
