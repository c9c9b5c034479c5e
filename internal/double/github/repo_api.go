package github

import (
	"net/http"
	"slices"
	"strings"
)

func getRepo(c *call) reply {
	r, permission := c.repo, c.repo.permission(c.account)
	repo := r.render().with(object{"subscribers_count": 1, "network_count": 0, "permissions": permission.render()})
	// Only those who can push learn how pull requests may be merged.
	if permission >= Write {
		repo.with(object{
			"allow_merge_commit": r.settings.AllowMerge, "allow_squash_merge": r.settings.AllowSquash,
			"allow_rebase_merge": r.settings.AllowRebase, "delete_branch_on_merge": r.settings.DeleteBranchOnMerge,
		})
	}
	if r.parent != nil {
		repo["parent"] = r.parent.render()
	}
	return ok(repo)
}

func getPermission(c *call) reply {
	account := c.findAccount(c.params["username"])
	if account == nil {
		return refuse(http.StatusNotFound, c.params["username"]+" is not a user")
	}
	permission := c.repo.permission(account)
	role := [...]string{"", "read", "triage", "write", "maintain", "admin"}[permission]
	return ok(object{
		"permission": [...]string{"none", "read", "read", "write", "write", "admin"}[permission], "role_name": role,
		"user": account.render().with(object{"role_name": role, "permissions": permission.render()}),
	})
}

func getBranch(c *call) reply {
	r, name := c.repo, c.params["branch"]
	if r.tips[name] == "" {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	// This much of the protection is shown to everyone who can read. It says nothing of rulesets.
	protection, enabled := r.protections[name]
	level := "off"
	if protection.Checks != nil && protection.EnforceAdmins {
		level = "everyone"
	} else if protection.Checks != nil {
		level = "non_admins"
	}
	return ok(object{
		"name": name, "commit": r.renderCommit(r.tips[name]), "protected": len(r.guards(name)) > 0,
		"protection":     object{"enabled": enabled, "required_status_checks": protection.renderChecks().with(object{"enforcement_level": level})},
		"protection_url": r.address("/branches/", name, "/protection"),
		"_links":         object{"self": r.address("/branches/", name), "html": r.page("/tree/", name)},
	})
}

func (p Permission) render() object {
	return object{"pull": p >= Read, "triage": p >= Triage, "push": p >= Write, "maintain": p >= Maintain, "admin": p >= Admin}
}

// render has pushed_at and the count of open issues, so on GitHub as here a push changes the ETag of every pull request.
func (r *Repo) render() object {
	open := len(filter(r.issues, func(i *issue) bool { return i.closed.IsZero() }))
	visibility := "public"
	if r.settings.Private {
		visibility = "private"
	}
	repo := identified("Repository", r.id).with(object{
		"name": r.Name, "full_name": r.fullName(), "owner": r.Person.render(), "private": r.settings.Private, "visibility": visibility,
		"fork": r.parent != nil, "archived": r.settings.Archived, "disabled": false, "default_branch": r.settings.DefaultBranch,
		"url": r.address(), "html_url": r.page(), "svn_url": r.page(), "clone_url": r.URL, "ssh_url": r.SSHURL,
		"git_url": "git" + strings.TrimPrefix(r.URL, "http"), "created_at": r.created, "updated_at": r.created, "pushed_at": r.pushed,
		"description": nil, "homepage": nil, "language": nil, "license": nil, "mirror_url": nil, "topics": []string{},
		"has_issues": r.settings.HasIssues, "has_projects": false, "has_wiki": false, "has_pages": false, "has_downloads": false, "has_discussions": false,
		"open_issues": open, "open_issues_count": open, "size": 0, "forks": 0, "forks_count": 0, "stargazers_count": 0, "watchers": 0, "watchers_count": 0,
	})
	for name := range strings.FieldsSeq(`archive assignees blobs branches collaborators comments commits compare contents contributors deployments
		downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages merges milestones
		notifications pulls releases stargazers statuses subscribers subscription tags teams trees`) {
		repo[name+"_url"] = r.address("/", name)
	}
	return repo
}

func (r *Repo) renderCommit(sha string) object {
	commit := r.readCommit(sha)
	return object{
		"sha": sha, "node_id": "C_" + sha, "url": r.address("/commits/", sha), "html_url": r.page("/commit/", sha),
		"comments_url": r.address("/commits/", sha, "/comments"), "author": nil, "committer": nil,
		"parents": each(commit.parents, func(parent string) object {
			return object{"sha": parent, "url": r.address("/commits/", parent), "html_url": r.page("/commit/", parent)}
		}),
		"commit": object{
			"url": r.address("/git/commits/", sha), "message": commit.message, "comment_count": 0,
			"author": commit.author, "committer": commit.committer, "tree": object{"sha": commit.tree, "url": r.address("/git/trees/", commit.tree)},
			"verification": object{"verified": false, "reason": "unsigned", "signature": nil, "payload": nil, "verified_at": nil},
		},
	}
}

// renderMinimal has nothing that a push changes.
func (r *Repo) renderMinimal() object {
	repo := r.render()
	for name := range repo {
		if !strings.HasSuffix(name, "url") && !slices.Contains([]string{"id", "node_id", "name", "full_name", "owner", "private", "description", "fork"}, name) {
			delete(repo, name)
		}
	}
	return repo
}
