package github

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// trial is GitHub's test merge of a pull request. Its commit is empty after a conflict.
type trial struct {
	tree, commit                         string
	behind                               bool
	commits, additions, deletions, files int
}

// Merge merges a pull request as Person, by the method "merge", "squash" or "rebase", and returns the base's new tip.
func (r *Repo) Merge(number int64, method string) string {
	r.server.t.Helper()
	return r.act(r.Person, http.MethodPut, fmt.Sprint("/pulls/", number, "/merge"), object{"merge_method": method}).Get("sha").Str
}

func mergePull(c *call) reply {
	r, p := c.repo, c.repo.findPull(c.number("pull_number"))
	if p == nil {
		return notFound()
	}
	if p.closed.IsZero() && cmp.Or(c.body.Get("sha").Str, p.head) != p.head {
		return refuse(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	}
	method := cmp.Or(c.body.Get("merge_method").Str, "merge")
	if obstacle := p.obstacle(c.account, method); obstacle != "" {
		return refuse(http.StatusMethodNotAllowed, obstacle)
	}
	message := func(title, text string) string {
		if given := c.body.Get("commit_message"); given.Exists() {
			text = given.Str
		}
		return cmp.Or(c.body.Get("commit_title").Str, title) + "\n\n" + text
	}
	var result string
	switch tip := r.tips[p.base]; method {
	case "merge":
		title := fmt.Sprintf("Merge pull request #%d from %s/%s", p.number, p.source.Person.Login, p.branch)
		result = r.commitTree(c.account, message(title, p.title), p.trial.tree, tip, p.head)
	case "squash":
		text := r.git("log", "--reverse", "--format=* %B", tip+".."+p.head)
		result = r.commitTree(p.author, message(fmt.Sprintf("%s (#%d)", p.title, p.number), text), p.trial.tree, tip)
	case "rebase":
		if result = r.rebase(p.head, tip); result == "" {
			return refuse(http.StatusMethodNotAllowed, "This branch can't be rebased")
		}
	}
	r.git("update-ref", "refs/heads/"+p.base, result)
	p.markMerged(c.account, result)
	if r.settings.DeleteBranchOnMerge {
		p.deleteBranch()
	}
	r.refresh(c.account)
	return ok(object{"sha": result, "merged": true, "message": "Pull Request successfully merged"})
}

// obstacle says why an account cannot merge, or is empty.
func (p *pull) obstacle(account *Account, method string) string {
	switch settings := p.repo.settings; {
	case !p.closed.IsZero() || p.tryMerge().commit == "":
		return "Pull Request is not mergeable"
	case p.draft:
		return "Pull Request is still a draft"
	case method == "merge" && !settings.AllowMerge:
		return "Merge commits are not allowed on this repository."
	case method == "squash" && !settings.AllowSquash:
		return "Squash merges are not allowed on this repository."
	case method == "rebase" && !settings.AllowRebase:
		return "Rebase merges are not allowed on this repository."
	}
	for _, g := range p.repo.guards(p.base) {
		if !p.repo.binds(g, account) {
			continue
		}
		unmet := cmp.Or(g.closedTo(account), g.forbids(method), p.unmet(g.Protection))
		if unmet != "" && g.ruleset {
			return "Repository rule violations found\n\n" + unmet + "\n\n"
		} else if unmet != "" {
			return unmet
		}
	}
	return ""
}

func (p *pull) mergeableState() string {
	guards := p.repo.guards(p.base)
	switch {
	case p.trial == nil || !p.closed.IsZero():
		return "unknown"
	case p.trial.commit == "":
		return "dirty"
	case p.draft:
		return "draft"
	case slices.ContainsFunc(guards, func(g guard) bool { return p.outdatedFor(g.Protection) }):
		return "behind"
	case slices.ContainsFunc(guards, func(g guard) bool { return p.unmet(g.Protection) != "" }):
		return "blocked"
	case slices.ContainsFunc(p.repo.outcomes(p.head), func(o outcome) bool { return o.word != "" }):
		return "unstable"
	}
	return "clean"
}

func (p *pull) forgetTrial() { p.trial, p.unknownFor = nil, p.repo.settings.MergeableLag }

func (p *pull) tryMerge() *trial {
	if p.trial != nil {
		return p.trial
	}
	r, tip, t := p.repo, p.repo.tips[p.base], &trial{}
	var missing int
	_, _ = fmt.Sscan(r.git("rev-list", "--left-right", "--count", tip+"..."+p.head), &missing, &t.commits)
	t.behind = missing > 0
	// Both commands fail for histories that have nothing in common.
	changes, _ := r.try("", "diff", "--numstat", tip+"..."+p.head)
	for line := range strings.Lines(changes) {
		fields := strings.Fields(line)
		added, _ := strconv.Atoi(fields[0])
		deleted, _ := strconv.Atoi(fields[1])
		t.additions, t.deletions, t.files = t.additions+added, t.deletions+deleted, t.files+1
	}
	if tree, err := r.try("", "merge-tree", "--write-tree", tip, p.head); err == nil {
		t.tree, t.commit = tree, r.commitTree(p.author, "Merge "+p.head+" into "+tip, tree, tip, p.head)
		r.git("update-ref", fmt.Sprintf("refs/pull/%d/merge", p.number), t.commit)
	}
	p.trial = t
	return t
}

// rebase returns "" after a conflict. GitHub makes new commits even where it could fast-forward.
func (r *Repo) rebase(head, onto string) string {
	work := filepath.Join(r.server.dir, "rebase")
	r.git("worktree", "add", "--detach", work, head)
	defer r.git("worktree", "remove", "--force", work)
	if _, err := r.try("", "-C", work, "rebase", "--force-rebase", onto); err != nil {
		return ""
	}
	return r.git("-C", work, "rev-parse", "HEAD")
}

func (p *pull) markMerged(by *Account, commit string) {
	p.mergedBy, p.mergeCommit = by, commit
	p.close(by, "")
}

// deleteBranch also points the pull requests that were stacked on the branch at its base. A deletion by a push closes them.
func (p *pull) deleteBranch() {
	r := p.repo
	if p.source != r || p.branch == r.settings.DefaultBranch || slices.ContainsFunc(r.guards(p.branch), func(g guard) bool { return !g.AllowDeletions }) {
		return
	}
	for _, stacked := range r.openPulls() {
		if stacked.base == p.branch {
			stacked.base = p.base
			stacked.takeHead()
		}
	}
	r.git("update-ref", "-d", "refs/heads/"+p.branch)
}
