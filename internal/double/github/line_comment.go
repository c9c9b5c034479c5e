package github

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// LineComment is a review's comment on a line, which must be in the pull request's diff.
type LineComment struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Side is "LEFT" for a line of the old file. It is "RIGHT" otherwise.
	Side string `json:"side,omitempty"`
	Body string `json:"body"`
}

type lineComment struct {
	LineComment
	review *review
	id     int64
	// position counts the lines of the file's diff below its first hunk header.
	position int
	hunk     string
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`)

// place finds a comment's line in the diff, or returns nil.
func (v *review) place(asked gjson.Result) *lineComment {
	r := v.pull.repo
	c := &lineComment{review: v, id: r.server.newID(), LineComment: LineComment{
		Path: asked.Get("path").Str, Side: cmp.Or(asked.Get("side").Str, "RIGHT"), Body: asked.Get("body").Str,
	}}
	diff, _ := r.try("", "diff", v.pull.baseCommit+"..."+v.commit, "--", c.Path)
	_, hunks, _ := strings.Cut(diff, "\n@@")
	var left, right int
	for position, line := range strings.Split("@@"+hunks, "\n") {
		if match := hunkHeader.FindStringSubmatch(line); match != nil {
			left, _ = strconv.Atoi(match[1])
			right, _ = strconv.Atoi(match[2])
			c.hunk = line
			continue
		}
		c.hunk += "\n" + line
		numbers := map[string]int{}
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "-") {
			numbers["LEFT"], left = left, left+1
		}
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "+") {
			numbers["RIGHT"], right = right, right+1
		}
		if n := numbers[c.Side]; n > 0 && (int64(n) == asked.Get("line").Int() || int64(position) == asked.Get("position").Int()) {
			c.Line, c.position = n, position
			return c
		}
	}
	return nil
}

func (p *pull) lineComments() (all []*lineComment) {
	for _, v := range p.reviews {
		if v.state != "PENDING" {
			all = append(all, v.lines...)
		}
	}
	return all
}

func listLineComments(c *call) reply {
	p := c.repo.findPull(c.number("pull_number"))
	if p == nil {
		return notFound()
	}
	found := filter(p.lineComments(), func(l *lineComment) bool { return c.since(l.review.submitted) })
	if c.query("sort") != "" && c.query("direction") == "desc" {
		slices.Reverse(found)
	}
	return ok(page(c, found, (*lineComment).render))
}

// listLineCommentsOfReview gives positions in the diff and no line numbers, as GitHub's operation does.
func listLineCommentsOfReview(c *call) reply {
	v := c.review()
	if v == nil {
		return notFound()
	}
	return ok(page(c, v.lines, func(l *lineComment) object {
		return object{"position": nil}.with(l.renderWithoutLines())
	}))
}

// render leaves out the current line of an outdated comment. GitHub sends null, which its description does not allow.
func (l *lineComment) render() object {
	rendered := l.renderWithoutLines().with(object{"original_line": l.Line, "side": l.Side, "subject_type": "line"})
	if rendered["position"] != nil {
		rendered["line"] = l.Line
	}
	return rendered
}

func (l *lineComment) renderWithoutLines() object {
	v, p, r := l.review, l.review.pull, l.review.pull.repo
	self, site, pull := r.address("/pulls/comments/", l.id), r.page("/pull/", p.number, "#discussion_r", l.id), r.address("/pulls/", p.number)
	rendered := identified("PullRequestReviewComment", l.id).with(object{
		"pull_request_review_id": v.id, "user": v.author.render(), "author_association": r.association(v.author),
		"path": l.Path, "body": l.Body, "diff_hunk": l.hunk, "original_position": l.position, "commit_id": v.commit, "original_commit_id": v.commit,
		"created_at": v.submitted, "updated_at": v.submitted, "url": self, "html_url": site, "pull_request_url": pull,
		"_links": object{"self": object{"href": self}, "html": object{"href": site}, "pull_request": object{"href": pull}},
	})
	// Any later change to its file outdates a comment here. GitHub looks at the hunk alone.
	if v.commit == p.head || r.git("diff", "--name-only", v.commit, p.head, "--", l.Path) == "" {
		rendered.with(object{"position": l.position, "commit_id": p.head})
	}
	return rendered
}
