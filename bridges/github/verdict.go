package github

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/server/forge"
)

// A review that was dismissed has that as its state, and one that is not yet sent is PENDING.
var verdicts = map[string]api.Verdict{"APPROVED": api.Approve, "CHANGES_REQUESTED": api.Reject}

// reviewLag is how long after a pull request's updated_at its reviews may still change without moving it. The stamp has whole seconds.
const reviewLag = 5 * time.Second

// reviewsRead is an answer of Verdicts, and what it depends on.
type reviewsRead struct {
	verdicts        []forge.Verdict
	known           []int64
	updated, readAt time.Time
}

// Verdicts asks again only when the pull request has changed, since a review moves its updated_at.
func (r *repository) Verdicts(ctx context.Context, number int64, known []int64) ([]forge.Verdict, error) {
	key, updated := r.key(strconv.FormatInt(number, 10)), r.listed.takeUpdated(number)
	last, _ := r.reviews.Get(key)
	if !updated.IsZero() && updated.Equal(last.updated) && last.readAt.Sub(updated) > reviewLag && r.recent(last.readAt) && slices.Equal(known, last.known) {
		return slices.Clone(last.verdicts), nil
	}
	self, err := r.knownAccount(ctx)
	if err != nil {
		return nil, err
	}
	readAt := r.limits.date()
	standing, err := r.readVerdicts(ctx, int(number), self, known)
	if err != nil {
		return nil, r.displayError(err)
	}
	r.reviews.Add(key, reviewsRead{slices.Clone(standing), slices.Clone(known), updated, readAt})
	return standing, nil
}

func (r *repository) readVerdicts(ctx context.Context, number int, self string, known []int64) ([]forge.Verdict, error) {
	reviews, err := everyPage(func(page sdk.ListOptions) ([]*sdk.PullRequestReview, *sdk.Response, error) {
		return r.api.PullRequests.ListReviews(ctx, r.owner, r.name, number, &page)
	})
	if err != nil {
		return nil, err
	}
	var standing []forge.Verdict
	var remarks hosting.Remarks
	// verdictOf has the verdict to which a review's line comments belong.
	verdictOf := map[int64]int64{}
	for _, review := range reviews {
		account, verdict := review.GetUser().GetLogin(), verdicts[review.GetState()]
		if review.GetState() == "COMMENTED" {
			remarks.Add(account, review.GetCommitID(), review.GetID())
		}
		if verdict == "" && review.GetState() != "DISMISSED" || account == "" || strings.EqualFold(account, self) {
			continue
		}
		for _, id := range append(remarks.Take(account, review.GetCommitID()), review.GetID()) {
			verdictOf[id] = review.GetID()
		}
		// GitHub goes on listing a verdict after its author has given the opposite one.
		standing = slices.DeleteFunc(standing, func(v forge.Verdict) bool { return v.Account == account && v.Verdict != verdict })
		if verdict != "" && !slices.Contains(known, review.GetID()) {
			standing = append(standing, forge.Verdict{
				ID: review.GetID(), Account: account, Verdict: verdict, Commit: review.GetCommitID(), Comment: hosting.Storable(review.GetBody())})
		}
	}
	if len(standing) == 0 {
		return nil, nil
	}
	return standing, r.addLines(ctx, number, standing, verdictOf)
}

// addLines reads the comments of the whole pull request, since those listed under one review may have only a position in the diff.
func (r *repository) addLines(ctx context.Context, number int, standing []forge.Verdict, verdictOf map[int64]int64) error {
	comments, err := everyPage(func(page sdk.ListOptions) ([]*sdk.PullRequestComment, *sdk.Response, error) {
		return r.api.PullRequests.ListComments(ctx, r.owner, r.name, number, &sdk.PullRequestListCommentsOptions{ListOptions: page})
	})
	for _, comment := range comments {
		if i := slices.IndexFunc(standing, func(v forge.Verdict) bool { return v.ID == verdictOf[comment.GetPullRequestReviewID()] }); i >= 0 {
			// The line moves with later pushes, and the original one is in the commit that was reviewed.
			standing[i].Lines = append(standing[i].Lines, api.LineComment{
				Path: hosting.Storable(comment.GetPath()), Line: cmp.Or(comment.GetOriginalLine(), comment.GetLine()),
				Old: comment.GetSide() == "LEFT", Text: hosting.Storable(comment.GetBody()),
			})
		}
	}
	return err
}
