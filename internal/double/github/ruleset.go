package github

import (
	"cmp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"
)

type ruleset struct {
	Protection
	id   int64
	name string
	// include and exclude are patterns of refs. A ruleset that is not active includes none.
	include, exclude []string
}

// Ruleset adds an active ruleset for a branch. Nobody may bypass it.
func (r *Repo) Ruleset(branch string, rules Protection) {
	defer r.server.lock()()
	r.rulesets = append(r.rulesets, ruleset{Protection: rules, id: r.server.newID(), include: []string{"refs/heads/" + branch}})
}

// Rulesets lists the rules of the active rulesets that cover a branch.
func (r *Repo) Rulesets(branch string) []Protection {
	defer r.server.lock()()
	return each(filter(r.guards(branch), func(g guard) bool { return g.ruleset }), func(g guard) Protection { return g.Protection })
}

func (r *Repo) covers(set ruleset, branch string) bool {
	matches := func(pattern string) bool {
		return pattern == "~ALL" || pattern == "~DEFAULT_BRANCH" && branch == r.settings.DefaultBranch || doublestar.MatchUnvalidated(pattern, "refs/heads/"+branch)
	}
	return slices.ContainsFunc(set.include, matches) && !slices.ContainsFunc(set.exclude, matches)
}

func createRuleset(c *call) reply {
	r := c.repo
	if r.needsUpgrade() {
		return upgradeNeeded()
	}
	set := ruleset{Protection: readRules(c.body.Get("rules")), id: c.newID(), name: c.body.Get("name").Str}
	if slices.ContainsFunc(r.rulesets, func(other ruleset) bool { return other.name == set.name }) {
		return invalid("Ruleset", "name", "custom", "Name must be unique")
	}
	if len(c.body.Get("bypass_actors").Array()) > 0 {
		c.t.Errorf("the GitHub double lets nobody bypass a ruleset")
	}
	target, enforcement := cmp.Or(c.body.Get("target").Str, "branch"), c.body.Get("enforcement").Str
	if refs := c.body.Get("conditions.ref_name"); target == "branch" && enforcement == "active" {
		set.include, set.exclude = texts(refs.Get("include")), texts(refs.Get("exclude"))
	}
	r.rulesets = append(r.rulesets, set)
	return created(identified("Ruleset", set.id).with(object{
		"name": set.name, "target": target, "enforcement": enforcement, "source_type": "Repository", "source": r.fullName(),
		"conditions": c.body.Get("conditions").Value(), "rules": set.render(r), "created_at": now(), "updated_at": now(),
	}))
}

func readRules(rules gjson.Result) Protection {
	rule := func(kind string) gjson.Result { return rules.Get(`#(type=="` + kind + `")`) }
	reviews, checks := rule("pull_request").Get("parameters"), rule("required_status_checks").Get("parameters")
	p := Protection{
		AllowDeletions: !rule("deletion").Exists(), AllowForcePushes: !rule("non_fast_forward").Exists(), Locked: rule("update").Exists(),
		LinearHistory: rule("required_linear_history").Exists(), MergeQueue: rule("merge_queue").Exists(), PullRequest: rule("pull_request").Exists(),
		Approvals: int(reviews.Get("required_approving_review_count").Int()), DismissStale: reviews.Get("dismiss_stale_reviews_on_push").Bool(),
		CodeOwners: reviews.Get("require_code_owner_review").Bool(), LastPushApproval: reviews.Get("require_last_push_approval").Bool(),
		ResolveConversations: reviews.Get("required_review_thread_resolution").Bool(), Strict: checks.Get("strict_required_status_checks_policy").Bool(),
	}
	if methods := reviews.Get("allowed_merge_methods"); methods.Exists() {
		p.MergeMethods = texts(methods)
	}
	if checks.Exists() {
		p.require(checks.Get("required_status_checks"), "integration_id")
	}
	return p
}

// listRules says nothing of the branch's protection, which is a separate mechanism.
func listRules(c *call) reply {
	if c.repo.needsUpgrade() {
		return upgradeNeeded()
	}
	var rules []object
	for _, set := range c.repo.rulesets {
		if c.repo.covers(set, c.params["branch"]) {
			rules = append(rules, set.render(c.repo)...)
		}
	}
	return ok(page(c, rules, func(rule object) object { return rule }))
}

func (set ruleset) render(r *Repo) []object {
	rules := []object{}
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
