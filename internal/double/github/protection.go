package github

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Protection is the rules of a branch. The zero value forbids only force pushes and deletion.
type Protection struct {
	// Checks names the required statuses and check runs. With nil, as opposed to an empty list, the rule is off.
	Checks []string
	// Apps ties some of Checks to the id of the one app that may pass them.
	Apps map[string]int64
	// Strict requires that a pull request's branch is up to date.
	Strict bool
	// PullRequest forbids direct pushes. Approvals above 0 imply it.
	PullRequest  bool
	Approvals    int
	DismissStale bool
	// These are kept and shown, but not enforced.
	CodeOwners, LastPushApproval, ResolveConversations bool

	LinearHistory, AllowForcePushes, AllowDeletions, Locked bool

	// EnforceAdmins and Pushers are not for rulesets, which here bind everyone. Pushers, unless nil, lists the logins that may push and merge.
	EnforceAdmins bool
	Pushers       []string
	// MergeQueue and MergeMethods are only for rulesets. MergeMethods needs PullRequest.
	MergeQueue   bool
	MergeMethods []string
}

// guard is a branch's protection or one of its rulesets. All of them apply.
type guard struct {
	Protection
	ruleset bool
}

// Protect replaces a branch's protection.
func (r *Repo) Protect(branch string, protection Protection) {
	defer r.server.lock()()
	r.protections[branch] = protection
}

// Unprotect removes a branch's protection and rulesets.
func (r *Repo) Unprotect(branch string) {
	defer r.server.lock()()
	delete(r.protections, branch)
	r.rulesets = slices.DeleteFunc(r.rulesets, func(set ruleset) bool { return r.covers(set, branch) })
}

// Protection reads a branch's protection.
func (r *Repo) Protection(branch string) (protection Protection, protected bool) {
	defer r.server.lock()()
	protection, protected = r.protections[branch]
	protection.Checks, protection.Apps = slices.Clone(protection.Checks), maps.Clone(protection.Apps)
	return protection, protected
}

func (r *Repo) needsUpgrade() bool { return r.settings.FreePlan && r.settings.Private }

func (r *Repo) guards(branch string) (all []guard) {
	if r.needsUpgrade() {
		return nil
	}
	if protection, protected := r.protections[branch]; protected {
		all = append(all, guard{protection, false})
	}
	for _, set := range r.rulesets {
		if r.covers(set, branch) {
			all = append(all, guard{set.Protection, true})
		}
	}
	return all
}

func (r *Repo) binds(g guard, account *Account) bool {
	return g.ruleset || g.EnforceAdmins || r.permission(account) < Admin
}

func (p Protection) needsPull() bool { return p.PullRequest || p.Approvals > 0 }

// closedTo, forbids and the unmet functions give GitHub's words for a rule that is broken, or "".
func (p Protection) closedTo(account *Account) string {
	if p.Locked {
		return "Cannot change this locked branch"
	}
	if p.Pushers != nil && !slices.Contains(p.Pushers, account.Login) {
		return "You're not authorized to push to this branch."
	}
	return ""
}

func (p Protection) forbids(method string) string {
	switch {
	case p.MergeQueue:
		return "Changes must be made through the merge queue"
	case p.LinearHistory && method == "merge":
		return "This branch must not contain merge commits."
	case p.MergeMethods != nil && !slices.Contains(p.MergeMethods, method):
		return "The merge method " + method + " is not allowed on this branch."
	}
	return ""
}

func (p *pull) outdatedFor(rules Protection) bool {
	return rules.Strict && len(rules.Checks) > 0 && p.trial.behind
}

func (p *pull) unmet(rules Protection) string {
	approvals, objections := p.standing()
	switch {
	case rules.needsPull() && objections > 0:
		return fmt.Sprintf("%d review requesting changes by reviewers with write access.", objections)
	case approvals < rules.Approvals && rules.Approvals == 1:
		return "At least 1 approving review is required by reviewers with write access."
	case approvals < rules.Approvals:
		return fmt.Sprintf("At least %d approving reviews are required by reviewers with write access.", rules.Approvals)
	case p.outdatedFor(rules):
		// GitHub does not say that the branch is behind: it looks for the checks on a commit that has none.
		return p.repo.unmetChecks(rules, noCommit)
	}
	return p.repo.unmetChecks(rules, p.head)
}

func (r *Repo) unmetChecks(rules Protection, commit string) string {
	var names, words []string
	outcomes := r.outcomes(commit)
	for _, name := range rules.Checks {
		reported := filter(outcomes, func(o outcome) bool {
			return strings.EqualFold(o.name, name) && cmp.Or(rules.Apps[name], o.app) == o.app
		})
		word := "expected"
		if len(reported) > 0 {
			word = cmp.Or(each(reported, func(o outcome) string { return o.word })...)
		}
		if word != "" {
			names, words = append(names, name), append(words, word)
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case len(names) == 1:
		return fmt.Sprintf("Required status check %q is %s.", names[0], words[0])
	case len(slices.Compact(words)) == 1:
		return fmt.Sprintf("%d of %d required status checks are %s.", len(names), len(rules.Checks), words[0])
	}
	return fmt.Sprintf("%d of %d required status checks have not succeeded.", len(names), len(rules.Checks))
}

// outcome is a status or a check run as protection sees it. Its word is empty when it passes.
type outcome struct {
	name, word string
	app        int64
}

func (r *Repo) outcomes(commit string) (all []outcome) {
	// To GitHub, a skipped or neutral check passes.
	words := map[string]string{
		"success": "", "skipped": "", "neutral": "", "failure": "failing", "timed_out": "failing", "action_required": "failing",
		"error": "errored", "in_progress": "in progress",
	}
	word := func(state string) string {
		if word, special := words[state]; special {
			return word
		}
		return state
	}
	for _, status := range r.latestStatuses(commit) {
		all = append(all, outcome{status.Context, word(status.State), 0})
	}
	for _, check := range latestChecks(r.checksOn(commit)) {
		all = append(all, outcome{check.Name, word(check.State), appID(check.App)})
	}
	return all
}
