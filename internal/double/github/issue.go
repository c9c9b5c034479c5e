package github

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

type issue struct {
	repo                     *Repo
	id, number               int64
	author                   *Account
	title, body, reason      string
	created, updated, closed time.Time
	labels                   []string
	comments                 []Comment
	events                   []object
	pull                     *pull
}

// Issue is an issue as a test sees it.
type Issue struct {
	Title, Body, Author string
	// State is "open" or "closed", and Reason is GitHub's state_reason.
	State, Reason string
	Labels        []string
}

// IssueEdit changes the fields that are not empty. State is "open" or "closed".
type IssueEdit struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	State string `json:"state,omitempty"`
}

// OpenIssue opens an issue by hand, and returns its number.
func (r *Repo) OpenIssue(author *Account, title, body string) int64 {
	r.server.t.Helper()
	return r.act(author, http.MethodPost, "/issues", object{"title": title, "body": body}).Get("number").Int()
}

// EditIssue changes, closes or reopens an issue as Person.
func (r *Repo) EditIssue(number int64, edit IssueEdit) {
	r.server.t.Helper()
	r.act(r.Person, http.MethodPatch, fmt.Sprint("/issues/", number), edit)
}

// Issue reads an issue.
func (r *Repo) Issue(number int64) Issue {
	r.server.t.Helper()
	defer r.server.lock()()
	i := r.mustIssue(number)
	return Issue{i.title, i.body, i.author.Login, i.state(), i.reason, slices.Clone(i.labels)}
}

func (r *Repo) findIssue(number int64) *issue {
	if number < 1 || number > int64(len(r.issues)) {
		return nil
	}
	return r.issues[number-1]
}

func (r *Repo) mustIssue(number int64) *issue {
	r.server.t.Helper()
	i := r.findIssue(number)
	require.True(r.server.t, i != nil, "there is no issue %d", number)
	return i
}

func (r *Repo) addIssue(author *Account, title, body string) *issue {
	i := &issue{repo: r, id: r.server.newID(), number: int64(len(r.issues) + 1), author: author, title: title, body: body, created: now(), updated: now()}
	r.issues = append(r.issues, i)
	return i
}

// withIssue serves the issue in the path, which may be a pull request.
func (c *call) withIssue(serve func(*issue) reply) reply {
	switch i := c.repo.findIssue(c.number("issue_number")); {
	case i == nil:
		return notFound()
	case i.pull == nil && !c.repo.settings.HasIssues:
		return issuesDisabled()
	default:
		return serve(i)
	}
}

func issuesDisabled() reply { return refuse(http.StatusGone, "Issues are disabled for this repo") }

// listIssues includes pull requests.
func listIssues(c *call) reply {
	labels := strings.FieldsFunc(c.query("labels"), func(r rune) bool { return r == ',' })
	found := filter(c.listed(c.repo.issues), func(i *issue) bool {
		lacks := func(label string) bool { return i.labelIndex(strings.TrimSpace(label)) < 0 }
		return (i.pull != nil || c.repo.settings.HasIssues) && !slices.ContainsFunc(labels, lacks) && c.since(i.updated) &&
			strings.EqualFold(cmp.Or(c.query("creator"), i.author.Login), i.author.Login)
	})
	return ok(page(c, found, (*issue).render))
}

// listed applies the state, sort and direction of a call. By default the open ones come newest first.
func (c *call) listed(issues []*issue) []*issue {
	state, direction := cmp.Or(c.query("state"), "open"), cmp.Or(c.query("direction"), "desc")
	found := filter(issues, func(i *issue) bool { return state == "all" || state == i.state() })
	if c.query("sort") == "updated" {
		slices.SortStableFunc(found, func(a, b *issue) int { return a.updated.Compare(b.updated) })
		if c.operation == "pulls/list" {
			direction = cmp.Or(c.query("direction"), "asc")
		}
	}
	if direction == "desc" {
		slices.Reverse(found)
	}
	return found
}

func (c *call) since(updated time.Time) bool {
	since, _ := time.Parse(time.RFC3339, c.query("since"))
	return !updated.Before(since)
}

func getIssue(c *call) reply {
	return c.withIssue(func(i *issue) reply { return ok(i.render()) })
}

func createIssue(c *call) reply {
	if !c.repo.settings.HasIssues {
		return issuesDisabled()
	}
	if refusal := c.checkLengths("Issue"); refusal.status != 0 {
		return refusal
	}
	i := c.repo.addIssue(c.account, c.body.Get("title").String(), c.body.Get("body").Str)
	i.announce(c.account, "opened", nil)
	i.setLabels(c)
	return created(i.render())
}

func updateIssue(c *call) reply {
	return c.withIssue(func(i *issue) reply {
		if i.author != c.account && !c.may(Triage) {
			return refuse(http.StatusForbidden, "Must have admin rights to Repository.")
		}
		refusal := c.checkLengths("Issue")
		if i.pull != nil {
			refusal = cmp.Or(refusal, i.pull.checkReopening(c))
		}
		if refusal.status != 0 {
			return refusal
		}
		i.update(c, object{})
		i.setLabels(c)
		return ok(i.render())
	})
}

// checkLengths returns the refusal of too long a text, or else the zero reply.
func (c *call) checkLengths(resource string) reply {
	for field, limit := range map[string]int{"title": 256, "body": 65536, "description": 140} {
		if utf8.RuneCountInString(c.body.Get(field).Str) > limit {
			return invalid(resource, field, "custom", fmt.Sprintf("%s is too long (maximum is %d characters)", field, limit))
		}
	}
	return reply{}
}

// update sets the title, body and state that a call gives.
func (i *issue) update(c *call, changes object) {
	for name, field := range map[string]*string{"title": &i.title, "body": &i.body} {
		if given := c.body.Get(name); given.Exists() && given.String() != *field {
			changes[name], *field = object{"from": *field}, given.String()
		}
	}
	if len(changes) > 0 {
		i.announce(c.account, "edited", object{"changes": changes})
	}
	switch state := c.body.Get("state").Str; {
	case state == "closed" && i.closed.IsZero():
		i.close(c.account, cmp.Or(c.body.Get("state_reason").Str, "completed"))
	case state == "open" && !i.closed.IsZero():
		i.closed, i.reason = time.Time{}, "reopened"
		if i.pull != nil {
			i.pull.takeHead()
		}
		i.record(c.account, "reopened", nil)
		i.announce(c.account, "reopened", nil)
	}
}

func (i *issue) close(by *Account, reason string) {
	i.closed, i.reason = now(), reason
	i.record(by, "closed", nil)
	i.announce(by, "closed", nil)
}

func (i *issue) state() string {
	if i.closed.IsZero() {
		return "open"
	}
	return "closed"
}

// announce notes a change of an issue or a pull request, and delivers it.
func (i *issue) announce(by *Account, action string, more object) {
	i.updated = now()
	if i.pull == nil {
		i.repo.announce(by, "issues", action, func() object { return object{"issue": i.render()}.with(more) })
	} else {
		i.repo.announce(by, "pull_request", action, func() object { return object{"number": i.number, "pull_request": i.pull.render()}.with(more) })
	}
}

// renderShared has the fields that issues and pull requests have in common.
func (i *issue) renderShared() object {
	return object{
		"number": i.number, "title": i.title, "body": orNull(i.body), "state": i.state(), "labels": each(i.labels, i.repo.renderLabel),
		"user": i.author.render(), "author_association": i.repo.association(i.author), "locked": false, "active_lock_reason": nil,
		"assignee": nil, "assignees": []object{}, "milestone": nil, "created_at": i.created, "updated_at": i.updated, "closed_at": orNull(i.closed),
	}
}

func (i *issue) render() object {
	self := i.repo.address("/issues/", i.number)
	rendered := i.renderShared().with(identified("Issue", i.id)).with(object{
		"url": self, "html_url": i.page(), "repository_url": i.repo.address(), "labels_url": self + "/labels{/name}", "comments_url": self + "/comments",
		"events_url": self + "/events", "comments": len(i.comments), "state_reason": orNull(i.reason), "reactions": noReactions(self),
	})
	if i.pull != nil {
		rendered["pull_request"] = object{
			"url": i.repo.address("/pulls/", i.number), "html_url": i.page(), "diff_url": i.page() + ".diff", "patch_url": i.page() + ".patch",
		}
	}
	return rendered
}

func (i *issue) page() string {
	if i.pull != nil {
		return i.repo.page("/pull/", i.number)
	}
	return i.repo.page("/issues/", i.number)
}

func noReactions(owner string) object {
	reactions := object{"url": owner + "/reactions"}
	for name := range strings.FieldsSeq("total_count +1 -1 laugh confused heart hooray eyes rocket") {
		reactions[name] = 0
	}
	return reactions
}
