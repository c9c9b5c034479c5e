package github

type ruleset struct {
	Protection
	id     int64
	branch string
}

// Ruleset adds an active ruleset for a branch. Nobody may bypass it.
func (r *Repo) Ruleset(branch string, rules Protection) {
	defer r.server.lock()()
	r.rulesets = append(r.rulesets, ruleset{rules, r.server.newID(), branch})
}

// listRules says nothing of the branch's protection, which is a separate mechanism.
func listRules(c *call) reply {
	if c.repo.needsUpgrade() {
		return upgradeNeeded()
	}
	var rules []object
	for _, set := range c.repo.rulesets {
		if set.branch == c.params["branch"] {
			rules = append(rules, set.render(c.repo)...)
		}
	}
	return ok(page(c, rules, func(rule object) object { return rule }))
}

func (set ruleset) render(r *Repo) (rules []object) {
	add := func(on bool, kind string, parameters object) {
		rule := object{"type": kind, "ruleset_id": set.id, "ruleset_source_type": "Repository", "ruleset_source": r.fullName()}
		if parameters != nil {
			rule["parameters"] = parameters
		}
		if on {
			rules = append(rules, rule)
		}
	}
	methods := set.MergeMethods
	if methods == nil {
		methods = []string{"merge", "squash", "rebase"}
	}
	add(!set.AllowDeletions, "deletion", nil)
	add(!set.AllowForcePushes, "non_fast_forward", nil)
	add(set.Locked, "update", nil)
	add(set.LinearHistory, "required_linear_history", nil)
	add(set.needsPull(), "pull_request", object{
		"required_approving_review_count": set.Approvals, "dismiss_stale_reviews_on_push": set.DismissStale, "require_code_owner_review": set.CodeOwners,
		"require_last_push_approval": set.LastPushApproval, "required_review_thread_resolution": set.ResolveConversations, "allowed_merge_methods": methods,
	})
	add(set.Checks != nil, "required_status_checks", object{
		"strict_required_status_checks_policy": set.Strict,
		"required_status_checks": each(set.Checks, func(name string) object {
			if app, tied := set.Apps[name]; tied {
				return object{"context": name, "integration_id": app}
			}
			return object{"context": name}
		}),
	})
	add(set.MergeQueue, "merge_queue", object{
		"check_response_timeout_minutes": 60, "grouping_strategy": "ALLGREEN", "merge_method": "MERGE",
		"max_entries_to_build": 5, "max_entries_to_merge": 5, "min_entries_to_merge": 1, "min_entries_to_merge_wait_minutes": 5,
	})
	return rules
}
