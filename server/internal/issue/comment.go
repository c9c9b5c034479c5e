package issue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/issue/issuedb"
	"uix.su/teamboard/server/internal/outside"
	"uix.su/teamboard/server/internal/repository"
)

// maxComments bounds what strangers can add to one thread.
const maxComments = 200

// readComments brings an issue's new comments to its task's thread. Even a linked member's is a guest's there: what is said in the forge decides nothing.
func (p *pass) readComments(ctx context.Context, l link) error {
	began := time.Now()
	comments, err := p.tracker.IssueComments(ctx, l.Number)
	if err != nil {
		return err
	}
	// Looking first spares the board's lock when nothing is new.
	row, fresh, err := p.unread(ctx, p.pipeline.DB, l, comments)
	if err == nil && len(fresh) > 0 && len(row.Comments) < maxComments {
		err = p.write(ctx, func(tx *call.Tx) error { return p.post(ctx, tx, l, comments) })
	}
	if err == nil && len(row.Comments)+len(fresh) > maxComments {
		err = p.tellOnce(ctx, "comments "+l.Task, l.Task, words.New("notice.issue_comments", "limit", maxComments, "url", row.Url))
	}
	if err == nil {
		p.of(l.Number).readAt = began
	}
	return err
}

func (p *pass) unread(ctx context.Context, db issuedb.DBTX, l link, comments []forge.IssueComment) (issuedb.IssueTask, []forge.IssueComment, error) {
	row, err := issuedb.New(db).IssueGet(ctx, p.id, l.Number)
	return row, slices.DeleteFunc(slices.Clone(comments), func(c forge.IssueComment) bool {
		return slices.Contains(row.Comments, c.ID) || stranger.Clean(c.Text) == ""
	}), err
}

func (p *pass) post(ctx context.Context, tx *call.Tx, l link, comments []forge.IssueComment) error {
	row, fresh, err := p.unread(ctx, tx, l, comments)
	if err != nil {
		return err
	}
	for _, c := range fresh[:min(len(fresh), maxComments-len(row.Comments))] {
		tx.Emit(outside.Message(p.project, l.Task, repository.Identity(p.repo.Forge, c.Account), via(l.Number), c.Text))
		row.Comments = append(row.Comments, c.ID)
	}
	return issuedb.New(tx).IssueSetComments(ctx, row.Comments, l.Task)
}

// readUnlisted follows the open tasks whose issues have lost the label or were closed by hand. No list says
// which of them has changed, so each pass reads the one that has waited longest. A deleted issue fails for ever, which is no fault.
func (p *pass) readUnlisted(ctx context.Context, links []link) {
	if len(links) == 0 {
		return
	}
	next := slices.MinFunc(links, func(a, b link) int {
		return cmp.Or(p.of(a.Number).readAt.Compare(p.of(b.Number).readAt), cmp.Compare(a.Number, b.Number))
	})
	*p.of(next.Number) = sighting{readAt: time.Now()}
	if err := p.readComments(ctx, next); err != nil {
		p.pipeline.Log.DebugContext(ctx, "an issue's comments were not read", "task", next.Task, "error", err)
	}
}
