package github

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Review is what an account says of a pull request.
type Review struct {
	// Event is "APPROVE", "REQUEST_CHANGES" or "COMMENT". Without one the review stays pending, and only its author sees it.
	Event string `json:"event,omitempty"`
	Body  string `json:"body,omitempty"`
	// Commit is the head unless it is set.
	Commit string        `json:"commit_id,omitempty"`
	Lines  []LineComment `json:"comments,omitempty"`
}

type review struct {
	pull                *pull
	id                  int64
	author              *Account
	state, body, commit string
	submitted           time.Time
	lines               []*lineComment
}

// Review gives an account's review of a pull request, and returns its id.
func (r *Repo) Review(account *Account, number int64, review Review) int64 {
	r.server.t.Helper()
	return r.act(account, http.MethodPost, fmt.Sprint("/pulls/", number, "/reviews"), review).Get("id").Int()
}

// Dismiss dismisses a review as Person.
func (r *Repo) Dismiss(number, review int64) {
	r.server.t.Helper()
	r.act(r.Person, http.MethodPut, fmt.Sprint("/pulls/", number, "/reviews/", review, "/dismissals"), object{"message": "Outdated"})
}

func createReview(c *call) reply {
	p := c.repo.findPull(c.number("pull_number"))
	if p == nil {
		return notFound()
	}
	event, comments := c.body.Get("event").Str, c.body.Get("comments").Array()
	v := &review{
		pull: p, id: c.newID(), author: c.account, body: c.body.Get("body").Str, submitted: now(),
		commit: c.repo.resolve(cmp.Or(c.body.Get("commit_id").Str, p.head)),
		state:  map[string]string{"": "PENDING", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}[event],
	}
	switch {
	case c.account == p.author && event == "APPROVE":
		return unprocessable("Review Can not approve your own pull request")
	case c.account == p.author && event == "REQUEST_CHANGES":
		return unprocessable("Review Can not request changes on your own pull request")
	case (event == "REQUEST_CHANGES" || event == "COMMENT") && v.body == "" && len(comments) == 0:
		return unprocessable("Review body is required for this event")
	case v.commit == "":
		return unprocessable("The commitOID is not part of the pull request")
	}
	for _, comment := range comments {
		line := v.place(comment)
		if line == nil {
			return unprocessable("Line could not be resolved")
		}
		v.lines = append(v.lines, line)
	}
	p.reviews = append(p.reviews, v)
	if v.state != "PENDING" {
		v.announce(c.account, "submitted")
	}
	return ok(v.render())
}

func listReviews(c *call) reply {
	p := c.repo.findPull(c.number("pull_number"))
	if p == nil {
		return notFound()
	}
	return ok(page(c, filter(p.reviews, c.sees), (*review).render))
}

func dismissReview(c *call) reply {
	v := c.review()
	if v == nil {
		return notFound()
	}
	if v.state != "APPROVED" && v.state != "CHANGES_REQUESTED" {
		return unprocessable("Can not dismiss a " + v.lowerState() + " pull request review")
	}
	v.dismiss(c.account)
	return ok(v.render())
}

func (c *call) sees(v *review) bool { return v.state != "PENDING" || v.author == c.account }

func (c *call) review() *review {
	if p := c.repo.findPull(c.number("pull_number")); p != nil {
		if i := slices.IndexFunc(p.reviews, func(v *review) bool { return v.id == c.number("review_id") && c.sees(v) }); i >= 0 {
			return p.reviews[i]
		}
	}
	return nil
}

func (v *review) dismiss(by *Account) {
	v.state = "DISMISSED"
	v.announce(by, "dismissed")
}

// standing counts the last verdicts of those who can push. A comment leaves a verdict standing, and a dismissal does not revive an earlier one.
func (p *pull) standing() (approvals, objections int) {
	last := map[*Account]string{}
	for _, v := range p.reviews {
		if v.state != "COMMENTED" && v.state != "PENDING" && p.repo.permission(v.author) >= Write {
			last[v.author] = v.state
		}
	}
	counts := map[string]int{}
	for _, state := range last {
		counts[state]++
	}
	return counts["APPROVED"], counts["CHANGES_REQUESTED"]
}

// lowerState is the state as webhooks spell it.
func (v *review) lowerState() string { return strings.ToLower(v.state) }

func (v *review) announce(by *Account, action string) {
	v.pull.updated = now()
	v.pull.repo.announce(by, "pull_request_review", action, func() object {
		return object{"review": v.render().with(object{"state": v.lowerState()}), "pull_request": v.pull.renderBrief()}
	})
}

func (v *review) render() object {
	r := v.pull.repo
	site, pull := r.page("/pull/", v.pull.number, "#pullrequestreview-", v.id), r.address("/pulls/", v.pull.number)
	rendered := identified("PullRequestReview", v.id).with(object{
		"user": v.author.render(), "author_association": r.association(v.author), "state": v.state, "body": v.body, "commit_id": v.commit,
		"html_url": site, "pull_request_url": pull, "_links": object{"html": object{"href": site}, "pull_request": object{"href": pull}},
	})
	if v.state != "PENDING" {
		rendered["submitted_at"] = v.submitted
	}
	return rendered
}
