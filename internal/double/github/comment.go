package github

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Comment is one comment in the conversation of an issue or a pull request.
type Comment struct {
	ID           int64
	Author, Body string

	created time.Time
}

// Comment has an account comment on an issue or a pull request, and returns the comment's id.
func (r *Repo) Comment(account *Account, number int64, body string) int64 {
	r.server.t.Helper()
	return r.act(account, http.MethodPost, fmt.Sprint("/issues/", number, "/comments"), object{"body": body}).Get("id").Int()
}

// Comments lists the comments on an issue or a pull request, oldest first.
func (r *Repo) Comments(number int64) []Comment {
	r.server.t.Helper()
	defer r.server.lock()()
	return slices.Clone(r.mustIssue(number).comments)
}

func listComments(c *call) reply {
	return c.withIssue(func(i *issue) reply {
		return ok(page(c, filter(i.comments, func(comment Comment) bool { return c.since(comment.created) }), i.renderComment))
	})
}

func createComment(c *call) reply {
	return c.withIssue(func(i *issue) reply {
		comment := Comment{ID: c.newID(), Author: c.account.Login, Body: c.body.Get("body").Str, created: now()}
		if strings.TrimSpace(comment.Body) == "" {
			return invalid("IssueComment", "body", "unprocessable", "Body cannot be blank")
		}
		if refusal := c.checkLengths("IssueComment"); refusal.status != 0 {
			return refusal
		}
		i.comments, i.updated = append(i.comments, comment), now()
		c.repo.announce(c.account, "issue_comment", "created", func() object { return object{"issue": i.render(), "comment": i.renderComment(comment)} })
		return created(i.renderComment(comment))
	})
}

func (i *issue) renderComment(comment Comment) object {
	r := i.repo
	author, self := r.server.findAccount(comment.Author), r.address("/issues/comments/", comment.ID)
	return identified("IssueComment", comment.ID).with(object{
		"body": comment.Body, "user": author.render(), "author_association": r.association(author), "performed_via_github_app": nil,
		"url": self, "html_url": fmt.Sprint(i.page(), "#issuecomment-", comment.ID), "issue_url": r.address("/issues/", i.number),
		"created_at": comment.created, "updated_at": comment.created, "reactions": noReactions(self),
	})
}
