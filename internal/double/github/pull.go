package github

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"
)

// pull is the part of an issue that makes it a pull request. The two share their numbers.
type pull struct {
	*issue
	pullID           int64
	source           *Repo
	branch, base     string
	head, baseCommit string
	draft            bool
	mergeCommit      string
	mergedBy         *Account
	reviews          []*review
	trial            *trial
	// unknownFor is how many more reads show no `mergeable`.
	unknownFor int
}

// Pull is a pull request as a test sees it.
type Pull struct {
	Number             int64
	Title, Body        string
	Author             string
	Branch, Base, Head string
	// State is "open" or "closed". A merged one is closed.
	State       string
	Merged      bool
	MergeCommit string
}

// PullEdit changes the fields that are not empty. State is "open" or "closed".
type PullEdit struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	Base  string `json:"base,omitempty"`
	State string `json:"state,omitempty"`
}

// OpenPull opens a pull request by hand, and returns its number. A fork's branch is spelt "login:branch".
func (r *Repo) OpenPull(author *Account, branch, base, title string) int64 {
	r.server.t.Helper()
	return r.act(author, http.MethodPost, "/pulls", object{"head": branch, "base": base, "title": title}).Get("number").Int()
}

// Edit changes, closes or reopens a pull request as Person.
func (r *Repo) Edit(number int64, edit PullEdit) {
	r.server.t.Helper()
	r.act(r.Person, http.MethodPatch, fmt.Sprint("/pulls/", number), edit)
}

// SetDraft turns a pull request into a draft or back, which the REST API cannot do.
func (r *Repo) SetDraft(number int64, draft bool) {
	r.server.t.Helper()
	defer r.server.lock()()
	r.mustPull(number).draft = draft
}

// Pull reads a pull request.
func (r *Repo) Pull(number int64) Pull {
	r.server.t.Helper()
	defer r.server.lock()()
	return r.mustPull(number).snapshot()
}

// Pulls lists all pull requests, oldest first.
func (r *Repo) Pulls() []Pull {
	defer r.server.lock()()
	return each(r.pulls(), (*pull).snapshot)
}

func (p *pull) snapshot() Pull {
	return Pull{p.number, p.title, p.body, p.author.Login, p.branch, p.base, p.head, p.state(), p.mergedBy != nil, p.mergeCommit}
}

func (r *Repo) findPull(number int64) *pull {
	if i := r.findIssue(number); i != nil {
		return i.pull
	}
	return nil
}

func (r *Repo) mustPull(number int64) *pull {
	r.server.t.Helper()
	p := r.findPull(number)
	require.True(r.server.t, p != nil, "there is no pull request %d", number)
	return p
}

func (r *Repo) pulls() []*pull {
	return each(filter(r.issues, func(i *issue) bool { return i.pull != nil }), func(i *issue) *pull { return i.pull })
}

func (r *Repo) openPulls() []*pull {
	return filter(r.pulls(), func(p *pull) bool { return p.closed.IsZero() })
}

func (p *pull) label() string { return p.source.Person.Login + ":" + p.branch }

func listPulls(c *call) reply {
	head := c.query("head")
	found := filter(c.listed(c.repo.issues), func(i *issue) bool {
		// A head without its owner filters nothing.
		return i.pull != nil && (!strings.Contains(head, ":") || strings.EqualFold(head, i.pull.label())) && c.matches("base", i.pull.base)
	})
	return ok(page(c, found, func(i *issue) object { return i.pull.renderBrief() }))
}

func getPull(c *call) reply {
	p := c.repo.findPull(c.number("pull_number"))
	if p == nil {
		return notFound()
	}
	if p.unknownFor > 0 {
		p.unknownFor--
	} else if p.closed.IsZero() {
		p.tryMerge()
	}
	return ok(p.render())
}

func createPull(c *call) reply {
	r := c.repo
	p := &pull{source: r, branch: c.body.Get("head").Str, base: c.body.Get("base").Str, draft: c.body.Get("draft").Bool()}
	if owner, branch, named := strings.Cut(p.branch, ":"); named {
		p.source, p.branch = nil, branch
		for _, candidate := range c.repos {
			if (candidate == r || candidate.parent == r) && strings.EqualFold(candidate.Person.Login, owner) {
				p.source = candidate
			}
		}
	}
	switch {
	case p.source == nil || p.source.tips[p.branch] == "":
		return invalid("PullRequest", "head", "invalid", "")
	case c.body.Get("title").Str == "":
		return invalid("PullRequest", "title", "missing_field", "")
	}
	if refusal := cmp.Or(c.checkLengths("Issue"), r.checkBase(p, p.base)); refusal.status != 0 {
		return refusal
	}
	p.issue = r.addIssue(c.account, c.body.Get("title").Str, c.body.Get("body").Str)
	p.pull, p.pullID = p, c.newID()
	p.takeHead()
	p.announce(c.account, "opened", nil)
	return created(p.render())
}

// checkBase returns the refusal to have p open against a base, or else the zero reply.
func (r *Repo) checkBase(p *pull, base string) reply {
	if r.tips[base] == "" {
		return invalid("PullRequest", "base", "invalid", "")
	}
	for _, other := range r.openPulls() {
		if other != p && other.label() == p.label() && other.base == base {
			return invalid("PullRequest", "", "custom", "A pull request already exists for "+p.label()+".")
		}
	}
	r.borrow(p.source, p.branch)
	head := p.source.tips[p.branch]
	switch common, _ := r.try("", "merge-base", r.tips[base], head); common {
	case "":
		return invalid("PullRequest", "", "custom", fmt.Sprintf("The %s branch has no history in common with %s", p.branch, base))
	case head:
		return invalid("PullRequest", "", "custom", fmt.Sprintf("No commits between %s and %s", base, p.branch))
	}
	return reply{}
}

func updatePull(c *call) reply {
	p := c.repo.findPull(c.number("pull_number"))
	if p == nil || p.author != c.account && !c.may(Write) {
		return notFound()
	}
	base := cmp.Or(c.body.Get("base").Str, p.base)
	refusal := c.checkLengths("Issue")
	switch {
	case base != p.base && !p.closed.IsZero():
		refusal = invalid("PullRequest", "base", "invalid", "Cannot change the base branch of a closed pull request.")
	case base != p.base:
		refusal = cmp.Or(refusal, c.repo.checkBase(p, base))
	}
	if refusal = cmp.Or(refusal, p.checkReopening(c)); refusal.status != 0 {
		return refusal
	}
	changes := object{}
	if base != p.base {
		changes["base"] = object{"ref": object{"from": p.base}, "sha": object{"from": p.baseCommit}}
		p.base = base
		p.takeHead()
	}
	p.update(c, changes)
	return ok(p.render())
}

func (p *pull) checkReopening(c *call) reply {
	refusal := func(why string) reply {
		return invalid("PullRequest", "state", "custom", "state cannot be changed. "+why)
	}
	switch tip := p.source.tips[p.branch]; {
	case p.closed.IsZero() || c.body.Get("state").Str != "open":
		return reply{}
	case p.mergedBy != nil:
		return refusal("The pull request has been merged.")
	case tip == "":
		return refusal("The " + p.branch + " branch has been deleted.")
	case !p.source.contains(tip, p.head):
		return refusal("The " + p.branch + " branch was force-pushed or recreated.")
	}
	return p.repo.checkBase(p, p.base)
}
