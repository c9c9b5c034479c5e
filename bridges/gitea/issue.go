package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/server/forge"
)

var _ forge.IssueTracker = (*repository)(nil)

// unfilteredAge bounds the search for a label by which Gitea cannot filter. Labelling an issue counts as a change to it.
const unfilteredAge = 7 * 24 * time.Hour

// LastingID includes the time of creation, since a server that is set up anew counts from 1 again.
func (r *repository) LastingID(ctx context.Context) (string, error) {
	repo, _, err := r.client(ctx).GetRepo(r.owner, r.name)
	if err != nil {
		return "", r.displayError(err)
	}
	return fmt.Sprintf("gitea:%d@%d", repo.ID, repo.Created.Unix()), nil
}

// LabelledIssues allows for a filter that Gitea drops silently, listing every issue, unless the repository has a label of
// exactly that name. The label may then be yet to be made, spelled in another case, or the organisation's.
func (r *repository) LabelledIssues(ctx context.Context, label string) ([]forge.Issue, error) {
	lacks := func(issue *sdk.Issue) bool {
		return !slices.ContainsFunc(issue.Labels, func(l *sdk.Label) bool { return strings.EqualFold(l.Name, label) })
	}
	filter, unfiltered := sdk.ListIssueOption{State: sdk.StateOpen, Type: sdk.IssueTypeIssue, Labels: []string{label}}, false
	list := func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		filter.ListOptions = page
		issues, response, err := r.client(ctx).ListRepoIssues(r.owner, r.name, filter)
		if filter.Since.IsZero() && len(issues) > 0 && response.NextPage > 0 && slices.ContainsFunc(issues, lacks) {
			issues, unfiltered = nil, true // rather than page through all of them at each poll
		}
		return issues, response, err
	}
	open, err := everyPage(list)
	if unfiltered {
		filter.Since = time.Now().Add(-unfilteredAge)
		open, err = everyPage(list)
	}
	var issues []forge.Issue
	for _, issue := range slices.DeleteFunc(open, lacks) {
		issues = append(issues, forge.Issue{
			Number: issue.Index, URL: issue.HTMLURL, Title: storable(issue.Title), Body: storable(issue.Body),
			Author: cmp.Or(storable(issue.OriginalAuthor), login(issue.Poster)), Comments: issue.Comments, UpdatedAt: issue.Updated,
		})
	}
	slices.SortFunc(issues, func(a, b forge.Issue) int { return cmp.Compare(a.Number, b.Number) })
	// An issue that is opened meanwhile pushes another onto the next page too.
	return slices.CompactFunc(issues, func(a, b forge.Issue) bool { return a.Number == b.Number }), r.displayError(err)
}

// Labeller reads the timeline without the SDK, which expects a list where Gitea sends one label.
// Its total counts only the page, so only an empty page is the end.
func (r *repository) Labeller(ctx context.Context, number int64, label string) (account string, err error) {
	for page := 1; ; page++ {
		var entries []struct {
			Type, Body string
			User       *sdk.User
			Label      *sdk.Label
		}
		if _, err := r.request(ctx, http.MethodGet, fmt.Sprintf("issues/%d/timeline?page=%d&limit=%d", number, page, pageSize), nil, &entries); err != nil {
			return "", r.displayError(err)
		}
		if len(entries) == 0 {
			return account, nil
		}
		for _, entry := range entries {
			// The body is empty where the label was taken off.
			if entry.Type == "label" && entry.Body == "1" && entry.Label != nil && strings.EqualFold(entry.Label.Name, label) {
				account = login(entry.User)
			}
		}
	}
}

func (r *repository) IssueComments(ctx context.Context, number int64) ([]forge.IssueComment, error) {
	self, err := r.knownAccount(ctx)
	if err != nil {
		return nil, err
	}
	// This list is not paged.
	all, _, err := r.client(ctx).ListIssueComments(r.owner, r.name, number, sdk.ListIssueCommentOptions{})
	var comments []forge.IssueComment
	for _, c := range all {
		if account := cmp.Or(storable(c.OriginalAuthor), login(c.Poster)); !strings.EqualFold(account, self) {
			comments = append(comments, forge.IssueComment{ID: c.ID, URL: c.HTMLURL, Account: account, Text: storable(c.Body)})
		}
	}
	return comments, r.displayError(err)
}

// CloseIssue has nothing to do for an issue that was deleted.
func (r *repository) CloseIssue(ctx context.Context, number int64, key, text string) error {
	issue, response, err := r.client(ctx).GetIssue(r.owner, r.name, number)
	if statusOf(response) == http.StatusNotFound {
		// Gitea hides a repository, and issues that are turned off, in the same way.
		_, _, err = r.client(ctx).ListRepoIssues(r.owner, r.name, sdk.ListIssueOption{Type: sdk.IssueTypeIssue, ListOptions: sdk.ListOptions{PageSize: 1}})
		return r.displayError(err)
	} else if err != nil {
		return r.displayError(err)
	}
	if err := r.Comment(ctx, number, key, text); err != nil || issue.State == sdk.StateClosed {
		return err
	}
	_, err = r.request(ctx, http.MethodPatch, fmt.Sprintf("issues/%d", number), map[string]sdk.StateType{"state": sdk.StateClosed}, nil)
	return r.displayError(err)
}

func login(user *sdk.User) string {
	if user == nil {
		return ""
	}
	return user.UserName
}
