package github

import "time"

// renderBrief is a pull request in a list, which has merged_at but no `merged`.
func (p *pull) renderBrief() object {
	r := p.repo
	self, site := r.address("/pulls/", p.number), r.page("/pull/", p.number)
	links := object{
		"self": self, "html": site, "issue": r.address("/issues/", p.number), "comments": r.address("/issues/", p.number, "/comments"),
		"commits": self + "/commits", "review_comments": self + "/comments", "review_comment": r.address("/pulls/comments{/number}"),
		"statuses": r.address("/statuses/", p.head),
	}
	side := func(repo *Repo, branch, commit string) object {
		return object{"label": repo.Person.Login + ":" + branch, "ref": branch, "sha": commit, "repo": repo.render(), "user": repo.Person.render()}
	}
	// Until the merge, merge_commit_sha is the trial's commit, which is on no branch.
	mergeCommit, merged := p.mergeCommit, time.Time{}
	if p.mergedBy != nil {
		merged = p.closed
	} else if p.trial != nil {
		mergeCommit = p.trial.commit
	}
	brief := p.renderShared().with(identified("PullRequest", p.pullID)).with(object{
		"url": self, "diff_url": site + ".diff", "patch_url": site + ".patch", "_links": links,
		"head": side(p.source, p.branch, p.head), "base": side(r, p.base, p.baseCommit), "draft": p.draft, "auto_merge": nil,
		"merged_at": orNull(merged), "merge_commit_sha": orNull(mergeCommit), "requested_reviewers": []object{}, "requested_teams": []object{},
	})
	for name, address := range links {
		links[name] = object{"href": address}
		if name != "self" {
			brief[name+"_url"] = address
		}
	}
	return brief
}

func (p *pull) render() object {
	var size trial
	var mergeable any
	if p.trial != nil {
		size = *p.trial
		if p.closed.IsZero() {
			mergeable = p.trial.commit != ""
		}
	}
	return p.renderBrief().with(object{
		"merged": p.mergedBy != nil, "merged_by": p.mergedBy.render(), "mergeable": mergeable, "mergeable_state": p.mergeableState(),
		"comments": len(p.comments), "review_comments": len(p.lineComments()), "maintainer_can_modify": false,
		"commits": size.commits, "additions": size.additions, "deletions": size.deletions, "changed_files": size.files,
	})
}
