package gitea

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

func (r *repository) OpenPulls(ctx context.Context) ([]forge.Pull, error) {
	open, err := everyPage(func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		return r.client(ctx).ListRepoPullRequests(r.owner, r.name, sdk.ListPullRequestsOptions{ListOptions: page, State: sdk.StateOpen, Sort: "oldest"})
	})
	var pulls []forge.Pull
	for _, pull := range open {
		if pull != nil {
			pulls = append(pulls, pullOf(pull))
		}
	}
	return pulls, r.displayError(err)
}

func (r *repository) Pull(ctx context.Context, number int64) (forge.Pull, error) {
	pull, response, err := r.client(ctx).GetPullRequest(r.owner, r.name, number)
	if statusOf(response) == http.StatusNotFound {
		// Gitea hides a repository in the same way, which must not read as a deletion.
		if _, _, err := r.client(ctx).GetRepo(r.owner, r.name); err == nil {
			return forge.Pull{Number: number, State: api.MRClosed}, nil
		}
	}
	if err != nil {
		return forge.Pull{}, r.displayError(err)
	}
	return pullOf(pull), nil
}

func (r *repository) PutPull(ctx context.Context, want forge.Pull) (forge.Pull, error) {
	var pull *sdk.PullRequest
	var err error
	title := fmt.Sprintf("%.250s", want.Title)
	if want.Number == 0 {
		pull, _, err = r.client(ctx).CreatePullRequest(r.owner, r.name,
			sdk.CreatePullRequestOption{Head: want.Branch, Base: want.BaseBranch, Title: title, Body: want.Body})
	} else {
		pull, _, err = r.client(ctx).EditPullRequest(r.owner, r.name, want.Number, sdk.EditPullRequestOption{Title: title, Body: &want.Body})
	}
	if err != nil {
		return forge.Pull{}, r.displayError(err)
	}
	return pullOf(pull), nil
}

func (r *repository) RetargetPull(ctx context.Context, number int64, baseBranch string) (forge.Pull, error) {
	if _, _, err := r.client(ctx).EditPullRequest(r.owner, r.name, number, sdk.EditPullRequestOption{Base: baseBranch}); err != nil {
		return forge.Pull{}, r.displayError(err)
	}
	return r.Pull(ctx, number)
}

func (r *repository) ClosePull(ctx context.Context, number int64) error {
	_, _, err := r.client(ctx).EditPullRequest(r.owner, r.name, number, sdk.EditPullRequestOption{State: new(sdk.StateClosed)})
	return r.displayError(err)
}

// MergePull does not use the SDK's call, which answers every refusal with
// false and a nil error, and drops the reason.
func (r *repository) MergePull(ctx context.Context, number int64, c forge.Commit) error {
	title, message, _ := strings.Cut(c.Message, "\n")
	option := sdk.MergePullRequestOption{
		Style: sdk.MergeStyleMerge, HeadCommitId: c.Head, Title: title, Message: strings.TrimSpace(message), DeleteBranchAfterMerge: new(false),
	}
	if c.Squash {
		option.Style = sdk.MergeStyleSquash
	}
	response, err := r.request(ctx, http.MethodPost, fmt.Sprintf("pulls/%d/merge", number), option, nil)
	if status := statusOf(response); status/100 == 4 {
		// Gitea says "try again later" for some seconds after each push, while it looks for conflicts.
		reason := r.printable(err.Error())
		transient := strings.Contains(reason, "try again later") || strings.Contains(reason, "out of date")
		return found.Refusal(words.New("merge.gitea_refuses", "reason", reason), transient)
	}
	return r.displayError(err)
}

// pullOf leaves out mergeable, which lags behind a push and whose false has three meanings.
func pullOf(p *sdk.PullRequest) forge.Pull {
	pull := forge.Pull{Number: p.Index, URL: p.HTMLURL, Title: storable(p.Title), Body: storable(p.Body), State: api.MROpen}
	if p.Poster != nil {
		pull.Author = p.Poster.UserName
	}
	if p.Head != nil && p.Base != nil {
		pull.Branch, pull.Head, pull.BaseBranch = p.Head.Name, p.Head.Sha, p.Base.Name
		pull.Fork = p.Head.RepoID != p.Base.RepoID
	}
	switch {
	case p.HasMerged:
		pull.State = api.MRMerged
		if p.MergedCommitID != nil {
			pull.MergeCommit = *p.MergedCommitID
		}
	case p.State == sdk.StateClosed:
		pull.State = api.MRClosed
	}
	return pull
}
