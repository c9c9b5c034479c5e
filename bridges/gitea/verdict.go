package gitea

import (
	"context"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/server/forge"
)

var verdicts = map[sdk.ReviewStateType]api.Verdict{
	sdk.ReviewStateApproved:       api.Approve,
	sdk.ReviewStateRequestChanges: api.Reject,
}

// Verdicts reports each review's commit rather than Gitea's flags: an approval
// stays "official" after a push.
func (r *repository) Verdicts(ctx context.Context, number int64, known []int64) ([]forge.Verdict, error) {
	self, err := r.knownAccount(ctx)
	if err != nil {
		return nil, err
	}
	reviews, err := everyPage(func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return r.client(ctx).ListPullReviews(r.owner, r.name, number, sdk.ListPullReviewsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, r.displayError(err)
	}
	var found []forge.Verdict
	var remarks hosting.Remarks
	for _, review := range reviews {
		if review.Reviewer == nil || strings.EqualFold(review.Reviewer.UserName, self) {
			continue
		}
		if review.CodeCommentsCount > 0 && (review.State == sdk.ReviewStateComment || verdicts[review.State] != "") {
			remarks.Add(review.Reviewer.UserName, review.CommitID, review.ID)
		}
		if verdicts[review.State] == "" {
			continue
		}
		commented := remarks.Take(review.Reviewer.UserName, review.CommitID)
		if review.Dismissed || slices.Contains(known, review.ID) {
			continue
		}
		var lines []api.LineComment
		for _, id := range commented {
			more, err := r.lineComments(ctx, number, id)
			if err != nil {
				return nil, err
			}
			lines = append(lines, more...)
		}
		found = append(found, forge.Verdict{
			ID: review.ID, Account: review.Reviewer.UserName, Verdict: verdicts[review.State],
			Commit: review.CommitID, Comment: storable(review.Body), Lines: lines,
		})
	}
	return found, nil
}

func (r *repository) lineComments(ctx context.Context, number, review int64) ([]api.LineComment, error) {
	comments, _, err := r.client(ctx).ListPullReviewComments(r.owner, r.name, number, review)
	var lines []api.LineComment
	for _, comment := range comments {
		line := api.LineComment{Path: storable(comment.Path), Line: int(comment.LineNum), Text: storable(comment.Body)}
		if comment.LineNum == 0 && comment.OldLineNum != 0 {
			line.Line, line.Old = int(comment.OldLineNum), true
		}
		lines = append(lines, line)
	}
	return lines, r.displayError(err)
}

// Comment is how the tracker's verdicts appear: the author of a pull request
// can neither approve nor reject it.
func (r *repository) Comment(ctx context.Context, number int64, key, text string) error {
	self, err := r.knownAccount(ctx)
	if err != nil {
		return err
	}
	mark := hosting.Mark(key)
	// This list is not paged.
	comments, _, err := r.client(ctx).ListIssueComments(r.owner, r.name, number, sdk.ListIssueCommentOptions{})
	if err != nil {
		return r.displayError(err)
	}
	if slices.ContainsFunc(comments, func(c *sdk.Comment) bool {
		return c.Poster != nil && c.Poster.UserName == self && strings.HasPrefix(c.Body, mark)
	}) {
		return nil
	}
	_, _, err = r.client(ctx).CreateIssueComment(r.owner, r.name, number, sdk.CreateIssueCommentOption{Body: mark + "\n" + text})
	return r.displayError(err)
}

var storable = hosting.Storable
