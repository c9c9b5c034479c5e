package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/server/forge"
)

// rules are what a branch's classic protection and the rulesets ask, which apply together.
type rules struct {
	// classic says that the branch has classic protection, of which only an administrator can read more than the contexts.
	classic  bool
	contexts []string
	sets     sdk.BranchRules
}

type rulesRead struct {
	contexts []string
	readAt   time.Time
}

// requiredContexts may be up to trustFor old. GitHub itself holds a merge to the current ones.
func (r *repository) requiredContexts(ctx context.Context, branch string) ([]string, error) {
	if last, _ := r.rules.Get(r.key(branch)); r.recent(last.readAt) {
		return last.contexts, nil
	}
	found, err := r.readRules(ctx, branch)
	return found.contexts, err
}

func (r *repository) readRules(ctx context.Context, branch string) (found rules, err error) {
	// The library's own call for this drops GitHub's message, and has no time limit.
	request, err := r.api.NewRequest(ctx, http.MethodGet, fmt.Sprintf("repos/%s/branches/%s", r.fullName(), url.PathEscape(branch)), nil)
	if err != nil {
		return found, err
	}
	var read struct {
		Protection struct {
			Enabled bool
			Checks  struct {
				Level    string `json:"enforcement_level"`
				Contexts []string
			} `json:"required_status_checks"`
		}
	}
	// A ruleset can apply to a branch that does not exist yet.
	if _, err := r.api.Do(request, &read); err != nil && statusOf(err) != http.StatusNotFound {
		return found, err
	}
	if found.classic = read.Protection.Enabled; read.Protection.Checks.Level != "off" {
		found.contexts = read.Protection.Checks.Contexts
	}
	if found.sets, err = r.readRulesets(ctx, branch); err != nil {
		return found, err
	}
	for _, rule := range found.sets.RequiredStatusChecks {
		for _, check := range rule.Parameters.RequiredStatusChecks {
			found.contexts = append(found.contexts, check.Context)
		}
	}
	r.rules.Add(r.key(branch), rulesRead{found.contexts, r.limits.date()})
	return found, nil
}

// readRulesets gathers the kinds of rule that bear on the tracker. A private repository on the free plan has none, and says so with 403.
func (r *repository) readRulesets(ctx context.Context, branch string) (all sdk.BranchRules, err error) {
	_, err = everyPage(func(page sdk.ListOptions) ([]struct{}, *sdk.Response, error) {
		more, response, err := r.api.Repositories.ListRulesForBranch(ctx, r.owner, r.name, branch, &page)
		if err == nil && more != nil {
			all.RequiredStatusChecks = append(all.RequiredStatusChecks, more.RequiredStatusChecks...)
			all.PullRequest = append(all.PullRequest, more.PullRequest...)
			all.MergeQueue = append(all.MergeQueue, more.MergeQueue...)
			all.RequiredLinearHistory = append(all.RequiredLinearHistory, more.RequiredLinearHistory...)
			all.NonFastForward = append(all.NonFastForward, more.NonFastForward...)
			all.Creation, all.Update = append(all.Creation, more.Creation...), append(all.Update, more.Update...)
		}
		return nil, response, err
	})
	if unoffered(err) {
		err = nil
	}
	return all, err
}

// Protect adds a ruleset, and so leaves every other rule as it is. Classic protection could only be
// replaced as a whole, and by default it binds no administrator, which the tracker's own account is.
func (r *repository) Protect(ctx context.Context, branch string) error {
	current, err := r.readRules(ctx, branch)
	if err != nil || slices.Contains(current.contexts, forge.StatusContext) {
		return r.displayError(err)
	}
	added := &sdk.RepositoryRulesetRules{RequiredStatusChecks: &sdk.RequiredStatusChecksRuleParameters{
		RequiredStatusChecks: []*sdk.RuleStatusCheck{{Context: forge.StatusContext}}}}
	if !current.classic {
		// Any commit that was once accepted has a green status, so the branch could be set back to it.
		added.NonFastForward, added.Deletion = &sdk.EmptyRuleParameters{}, &sdk.EmptyRuleParameters{}
	}
	// The library's own call adds a field that only answers have.
	request, err := r.api.NewRequest(ctx, http.MethodPost, "repos/"+r.fullName()+"/rulesets", map[string]any{
		"name": "Team Board: " + branch, "target": sdk.RulesetTargetBranch, "enforcement": sdk.RulesetEnforcementActive, "rules": added,
		"conditions": sdk.RepositoryRulesetConditions{
			RefName: &sdk.RepositoryRulesetRefConditionParameters{Include: []string{"refs/heads/" + branch}, Exclude: []string{}}},
	})
	if err == nil {
		_, err = r.api.Do(request, nil)
	}
	return r.displayError(err)
}
