package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/server/forge"
)

// LastingID includes the time of creation, since each Enterprise server counts from 1.
func (r *repository) LastingID(ctx context.Context) (string, error) {
	repo, _, err := r.api.Repositories.Get(ctx, r.owner, r.name)
	if err != nil {
		return "", r.displayError(err)
	}
	return fmt.Sprintf("github:%d@%d", repo.GetID(), repo.GetCreatedAt().Unix()), nil
}

func (r *repository) LabelledIssues(ctx context.Context, label string) ([]forge.Issue, error) {
	// The filter is a list with commas between, so a label that has one is looked for among all issues.
	var filter []string
	if !strings.Contains(label, ",") {
		filter = []string{label}
	}
	open, err := everyPage(func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return r.api.Issues.ListByRepo(ctx, r.owner, r.name, &sdk.IssueListByRepoOptions{State: "open", Labels: filter, Sort: "created", Direction: "asc", ListOptions: page})
	})
	var issues []forge.Issue
	for _, issue := range open {
		// GitHub counts pull requests among the issues, and ignores the case of a label.
		if !issue.IsPullRequest() && slices.ContainsFunc(issue.Labels, func(l *sdk.Label) bool { return strings.EqualFold(l.GetName(), label) }) {
			issues = append(issues, forge.Issue{
				Number: int64(issue.GetNumber()), URL: hosting.Storable(issue.GetHTMLURL()), Title: hosting.Storable(issue.GetTitle()), Body: hosting.Storable(issue.GetBody()),
				Author: issue.GetUser().GetLogin(), Comments: issue.GetComments(), UpdatedAt: issue.GetUpdatedAt().Time,
			})
		}
	}
	return issues, r.displayError(err)
}

func (r *repository) Labeller(ctx context.Context, number int64, label string) (account string, err error) {
	events, err := everyPage(func(page sdk.ListOptions) ([]*sdk.IssueEvent, *sdk.Response, error) {
		return r.api.Issues.ListIssueEvents(ctx, r.owner, r.name, int(number), &page)
	})
	for _, event := range events {
		if event.GetEvent() == "labeled" && strings.EqualFold(event.GetLabel().GetName(), label) {
			account = event.GetActor().GetLogin()
		}
	}
	return account, r.displayError(err)
}

func (r *repository) IssueComments(ctx context.Context, number int64) ([]forge.IssueComment, error) {
	_, others, err := r.comments(ctx, number)
	return others, err
}

// CloseIssue has nothing to do for an issue that was deleted, or moved to another repository.
func (r *repository) CloseIssue(ctx context.Context, number int64, key, text string) error {
	issue, _, err := r.api.Issues.Get(ctx, r.owner, r.name, int(number))
	if statusOf(err) == http.StatusGone || statusOf(err) == http.StatusNotFound {
		// GitHub hides a repository in the same way.
		_, _, err = r.api.Repositories.Get(ctx, r.owner, r.name)
		return r.displayError(err)
	} else if err != nil || int64(issue.GetNumber()) != number || !strings.HasSuffix(strings.ToLower(issue.GetRepositoryURL()), "/"+strings.ToLower(r.fullName())) {
		return r.displayError(err)
	}
	if err := r.Comment(ctx, number, key, text); err != nil || issue.GetState() == "closed" {
		return err
	}
	_, _, err = r.api.Issues.Update(ctx, r.owner, r.name, int(number), sdk.UpdateIssueRequest{State: new("closed"), StateReason: new("completed")})
	return r.displayError(err)
}

// Comment is how the tracker's verdicts appear, since the author of a pull request can neither approve nor reject it.
// A pull request's conversation is that of the issue with its number.
func (r *repository) Comment(ctx context.Context, number int64, key, text string) error {
	own, _, err := r.comments(ctx, number)
	if err != nil || slices.ContainsFunc(own, func(c forge.IssueComment) bool { return strings.HasPrefix(c.Text, hosting.Mark(key)) }) {
		return err
	}
	_, _, err = r.api.Issues.CreateComment(ctx, r.owner, r.name, int(number), sdk.IssueCommentRequest{Body: *clip(hosting.Mark(key)+"\n"+text, maxBody)})
	return r.displayError(err)
}

// comments lists the tracker's comments and everybody else's, oldest first.
func (r *repository) comments(ctx context.Context, number int64) (own, others []forge.IssueComment, err error) {
	self, err := r.knownAccount(ctx)
	if err != nil {
		return nil, nil, err
	}
	all, err := everyPage(func(page sdk.ListOptions) ([]*sdk.IssueComment, *sdk.Response, error) {
		return r.api.Issues.ListComments(ctx, r.owner, r.name, int(number), &sdk.IssueListCommentsOptions{ListOptions: page})
	})
	for _, c := range all {
		comment := forge.IssueComment{ID: c.GetID(), URL: hosting.Storable(c.GetHTMLURL()), Account: c.GetUser().GetLogin(), Text: hosting.Storable(c.GetBody())}
		if strings.EqualFold(comment.Account, self) {
			own = append(own, comment)
		} else {
			others = append(others, comment)
		}
	}
	return own, others, r.displayError(err)
}
