package github

import (
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
)

func upgradeNeeded() reply {
	return refuse(http.StatusForbidden, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
}

func (c *call) withBranch(serve func(branch string) reply) reply {
	if c.repo.needsUpgrade() {
		return upgradeNeeded()
	}
	if c.repo.tips[c.params["branch"]] == "" {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	return serve(c.params["branch"])
}

// withProtection keeps what serve changes.
func (c *call) withProtection(serve func(*Protection) reply) reply {
	return c.withBranch(func(branch string) reply {
		protection, protected := c.repo.protections[branch]
		if !protected {
			return refuse(http.StatusNotFound, "Branch not protected")
		}
		answer := serve(&protection)
		c.repo.protections[branch] = protection
		return answer
	})
}

func (c *call) withRequiredChecks(serve func(*Protection) reply) reply {
	return c.withProtection(func(p *Protection) reply {
		if p.Checks == nil {
			return refuse(http.StatusNotFound, "Required status checks not enabled")
		}
		return serve(p)
	})
}

func getProtection(c *call) reply {
	return c.withProtection(func(p *Protection) reply { return ok(c.renderProtection(*p)) })
}

// putProtection replaces every rule: what the request leaves out is switched off.
func putProtection(c *call) reply {
	return c.withBranch(func(branch string) reply {
		on := func(path string) bool { return c.body.Get(path).Bool() }
		reviews := c.body.Get("required_pull_request_reviews")
		p := Protection{
			EnforceAdmins: on("enforce_admins"), LinearHistory: on("required_linear_history"), AllowForcePushes: on("allow_force_pushes"),
			AllowDeletions: on("allow_deletions"), ResolveConversations: on("required_conversation_resolution"), Locked: on("lock_branch"),
			PullRequest: reviews.IsObject(), Approvals: int(reviews.Get("required_approving_review_count").Int()),
			DismissStale: reviews.Get("dismiss_stale_reviews").Bool(), CodeOwners: reviews.Get("require_code_owner_reviews").Bool(),
			LastPushApproval: reviews.Get("require_last_push_approval").Bool(),
		}
		if checks := c.body.Get("required_status_checks"); checks.IsObject() {
			p.setChecks(checks)
		}
		if restrictions := c.body.Get("restrictions"); restrictions.IsObject() {
			p.Pushers = texts(restrictions.Get("users"))
		}
		c.repo.protections[branch] = p
		return ok(c.renderProtection(p))
	})
}

func getRequiredChecks(c *call) reply {
	return c.withRequiredChecks(func(p *Protection) reply { return ok(c.renderPolicy(*p)) })
}

func updateRequiredChecks(c *call) reply {
	return c.withRequiredChecks(func(p *Protection) reply {
		p.setChecks(c.body)
		return ok(c.renderPolicy(*p))
	})
}

func addRequiredChecks(c *call) reply {
	return c.withRequiredChecks(func(p *Protection) reply {
		for _, name := range texts(c.body.Get("contexts")) {
			if !slices.Contains(p.Checks, name) {
				p.Checks = append(slices.Clip(p.Checks), name)
			}
		}
		return ok(p.Checks)
	})
}

// setChecks takes what a request gives. A list of bare contexts unties them from their apps.
func (p *Protection) setChecks(given gjson.Result) {
	if strict := given.Get("strict"); strict.Exists() {
		p.Strict = strict.Bool()
	}
	if contexts := given.Get("contexts"); contexts.Exists() {
		p.Checks, p.Apps = texts(contexts), nil
	}
	if checks := given.Get("checks"); checks.Exists() {
		p.require(checks, "app_id")
	}
}

// require reads a list of checks, each with its context and perhaps an app's id in a field.
func (p *Protection) require(checks gjson.Result, appField string) {
	p.Checks, p.Apps = texts(checks.Get("#.context")), nil
	for _, check := range checks.Get("#(" + appField + ">0)#").Array() {
		if p.Apps == nil {
			p.Apps = map[string]int64{}
		}
		p.Apps[check.Get("context").Str] = check.Get(appField).Int()
	}
}

func (p Protection) renderChecks() object {
	return object{
		"contexts": append([]string{}, p.Checks...),
		"checks":   each(p.Checks, func(name string) object { return object{"context": name, "app_id": orNull(p.Apps[name])} }),
	}
}

func (c *call) protectionAddress(rest string) string {
	return c.repo.address("/branches/", c.params["branch"], "/protection", rest)
}

func (c *call) renderPolicy(p Protection) object {
	self := c.protectionAddress("/required_status_checks")
	return p.renderChecks().with(object{"strict": p.Strict, "url": self, "contexts_url": self + "/contexts"})
}

func (c *call) renderProtection(p Protection) object {
	rendered := object{"url": c.protectionAddress(""), "enforce_admins": object{"url": c.protectionAddress("/enforce_admins"), "enabled": p.EnforceAdmins}}
	for name, enabled := range map[string]bool{
		"required_linear_history": p.LinearHistory, "allow_force_pushes": p.AllowForcePushes, "allow_deletions": p.AllowDeletions,
		"required_conversation_resolution": p.ResolveConversations, "lock_branch": p.Locked, "block_creations": false, "allow_fork_syncing": false,
	} {
		rendered[name] = object{"enabled": enabled}
	}
	if p.Checks != nil {
		rendered["required_status_checks"] = c.renderPolicy(p)
	}
	if p.needsPull() {
		rendered["required_pull_request_reviews"] = object{
			"url": c.protectionAddress("/required_pull_request_reviews"), "required_approving_review_count": p.Approvals,
			"dismiss_stale_reviews": p.DismissStale, "require_code_owner_reviews": p.CodeOwners, "require_last_push_approval": p.LastPushApproval,
		}
	}
	if p.Pushers != nil {
		self := c.protectionAddress("/restrictions")
		rendered["restrictions"] = object{
			"url": self, "users_url": self + "/users", "teams_url": self + "/teams", "apps_url": self + "/apps", "teams": []object{}, "apps": []object{},
			"users": each(p.Pushers, func(login string) object { return c.findAccount(login).render() }),
		}
	}
	return rendered
}
