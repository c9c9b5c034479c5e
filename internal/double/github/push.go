package github

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// refresh draws the consequences of whatever an account has just done to the branches.
func (r *Repo) refresh(pusher *Account) {
	before := r.tips
	r.readTips()
	both := maps.Clone(before)
	maps.Copy(both, r.tips)
	moved := filter(slices.Sorted(maps.Keys(both)), func(branch string) bool { return before[branch] != r.tips[branch] })
	if len(moved) == 0 {
		return
	}
	r.pushed = now()
	if len(before) == 0 && r.tips[r.settings.DefaultBranch] == "" {
		r.setDefaultBranch(moved[0])
	}
	// Bases come first, so that one push can merge a pull request and delete its branch.
	for _, branch := range moved {
		r.announcePush(pusher, branch, before[branch], r.tips[branch])
		r.baseMoved(pusher, branch, before[branch])
	}
	for _, target := range []*Repo{r, r.parent} {
		if target == nil {
			continue
		}
		for _, p := range target.openPulls() {
			if p.source == r && slices.Contains(moved, p.branch) {
				p.headMoved(pusher)
			}
		}
	}
}

// baseMoved closes the pull requests into a deleted branch, and marks as merged those whose head it now holds.
func (r *Repo) baseMoved(pusher *Account, branch, from string) {
	pulls := filter(r.openPulls(), func(p *pull) bool { return p.base == branch })
	tip := r.tips[branch]
	var arrived string
	if len(pulls) > 0 && tip != "" {
		arrived = r.git("rev-list", "--topo-order", "--reverse", "--parents", from+".."+tip)
	}
	for _, p := range pulls {
		p.forgetTrial()
		if tip == "" {
			p.close(pusher, "")
		} else if strings.Contains("\n"+arrived, "\n"+p.head) {
			p.markMerged(pusher, broughtBy(arrived, p.head))
		}
	}
}

// broughtBy finds the merge that has head as a later parent. Without one, the branch was fast-forwarded.
func broughtBy(commitsWithParents, head string) string {
	for line := range strings.Lines(commitsWithParents) {
		if fields := strings.Fields(line); len(fields) > 2 && slices.Contains(fields[2:], head) {
			return fields[0]
		}
	}
	return head
}

func (p *pull) headMoved(pusher *Account) {
	r, before := p.repo, p.head
	if p.source.tips[p.branch] == "" {
		p.close(pusher, "")
		return
	}
	p.takeHead()
	if slices.ContainsFunc(r.guards(p.base), func(g guard) bool { return g.DismissStale }) {
		for _, review := range p.reviews {
			if review.state == "APPROVED" {
				review.dismiss(pusher)
			}
		}
	}
	p.announce(pusher, "synchronize", object{"before": before, "after": p.head})
	if r.contains(r.tips[p.base], p.head) {
		p.close(pusher, "")
	}
}

// takeHead points refs/pull/N/head at the branch's tip. The ref outlives the branch.
func (p *pull) takeHead() {
	p.head, p.baseCommit, p.updated = p.source.tips[p.branch], p.repo.tips[p.base], now()
	p.repo.borrow(p.source, p.branch)
	p.repo.git("update-ref", fmt.Sprintf("refs/pull/%d/head", p.number), p.head)
	p.forgetTrial()
}

// borrow brings the objects of a fork's branch.
func (r *Repo) borrow(source *Repo, branch string) {
	if source != r {
		r.git("fetch", source.dir, "refs/heads/"+branch)
	}
}

func (r *Repo) announcePush(pusher *Account, branch, from, to string) {
	r.announce(pusher, "push", "", func() object {
		render := func(sha string) object {
			return r.readCommit(sha).renderSimple().with(object{"distinct": true, "url": r.page("/commit/", sha)})
		}
		payload := object{
			"ref": "refs/heads/" + branch, "before": cmp.Or(from, noCommit), "after": cmp.Or(to, noCommit), "base_ref": nil,
			"created": from == "", "deleted": to == "", "forced": from != "" && to != "" && !r.contains(to, from),
			"compare": r.page("/compare/", from, "...", to), "commits": []object{}, "head_commit": nil,
			"pusher": object{"name": pusher.Login, "email": pusher.email()},
			// In this event alone, two of the repository's times are numbers.
			"repository": r.render().with(object{"created_at": r.created.Unix(), "pushed_at": r.pushed.Unix()}),
		}
		if to != "" {
			commits := strings.Fields(r.git("rev-list", "--reverse", "--max-count=20", to, "^"+cmp.Or(from, r.tips[r.settings.DefaultBranch], to)))
			payload.with(object{"commits": each(commits, render), "head_commit": render(to)})
		}
		return payload
	})
}
