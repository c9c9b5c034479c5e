package issue

import (
	"context"
	"errors"
	"fmt"

	"uix.su/teamboard/server/internal/issue/issuedb"
	"uix.su/teamboard/server/internal/repository"
)

// closeLanded closes the issues whose work has reached the base branch. It goes by what is stored, so a forge that was away at the merge misses nothing.
func (p *pass) closeLanded(ctx context.Context) error {
	db := issuedb.New(p.pipeline.DB)
	landed, err := db.IssueListLanded(ctx, repository.BranchPrefix, p.id, p.project)
	if err != nil || len(landed) == 0 {
		return err
	}
	// Two servers that both looked for the closing comment at one moment would both add it.
	unlock, err := p.locks.Lock(ctx, "issues of "+p.id)
	if err != nil {
		return err
	}
	defer unlock()
	for _, issue := range landed {
		failed := p.tracker.CloseIssue(ctx, issue.Number, "merged-"+issue.Task, p.closingComment(issue))
		if failed == nil {
			failed = db.IssueSetClosed(ctx, issue.Task)
		}
		err = errors.Join(err, failed)
	}
	return err
}

// closingComment repeats nothing that the task says, since the issue may be public where the board is not.
func (p *pass) closingComment(issue issuedb.IssueListLandedRow) string {
	text := fmt.Sprintf("Done in [%s](%s/tasks/%[1]s), and merged as %[3]s.", issue.Task, p.pipeline.Settings.PublicURL, issue.MergeCommit)
	if issue.Url != "" {
		text += " The pull request is " + issue.Url
	}
	return text
}
