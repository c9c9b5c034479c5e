package review

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/criteria"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
)

// noteVerified keeps what a submission says verified each criterion, in place of what an earlier one said.
func noteVerified(ctx context.Context, tx *call.Tx, t *task.Task, answers []string, resubmitted bool) error {
	db := reviewdb.New(tx.Later())
	if len(answers) == 0 {
		if resubmitted && t.Acceptance != "" {
			return db.VerificationDelete(ctx, t.Key)
		}
		return nil
	}
	all := criteria.Split(t.Acceptance)
	if len(answers) > len(all) {
		return words.Invalid("verified", "review.criteria", "given", len(answers), "task", t.Key, "criteria", len(all))
	}
	return db.VerificationSet(ctx, reviewdb.VerificationSetParams{Task: t.Key, Revision: t.Revision, Criteria: all, Answers: answers})
}

// criteriaOf lists a submitted task's criteria, each with what verified it. One that was reworded since has nothing.
// It is empty for an ordinary task of which no such thing was said.
func criteriaOf(ctx context.Context, tx *call.Tx, t *task.Task) (shown []api.Criterion, err error) {
	if t.Revision == "" || t.Acceptance == "" {
		return nil, nil
	}
	rows, err := reviewdb.New(tx).VerificationList(ctx, t.Key)
	if err != nil || (len(rows) == 0 && !t.Feature) {
		return nil, err
	}
	for _, text := range criteria.Split(t.Acceptance) {
		criterion := api.Criterion{Text: text}
		for _, said := range rows {
			if i := slices.Index(said.Criteria, text); i >= 0 && i < len(said.Answers) && strings.TrimSpace(said.Answers[i]) != "" {
				criterion.Verified, criterion.Revision = said.Answers[i], said.Revision
			}
		}
		shown = append(shown, criterion)
	}
	return shown, nil
}
