package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// sampleBranch stands for the branches that the tracker and its runners push.
const sampleBranch = "teamboard/TASK-1"

func (r *repository) Check(ctx context.Context, baseBranch string) forge.Report {
	stop := func(finding forge.Finding) forge.Report {
		return forge.Report{BaseBranch: baseBranch, Missing: []forge.Finding{finding}}
	}
	user, response, err := r.api.Users.Get(ctx, "")
	if err != nil {
		return stop(r.Advice(r.displayError(err)))
	}
	account, fullName := user.GetLogin(), r.fullName()
	repo, _, err := r.api.Repositories.Get(ctx, r.owner, r.name)
	switch {
	case statusOf(err) == http.StatusNotFound:
		return stop(found.Finding("no_access", words.New("github.no_access", "account", account, "repo", fullName)))
	case err != nil:
		return stop(r.Advice(r.displayError(err)))
	case !r.Serves(ctx, r.given) && !sameHost(r.given, repo.GetSSHURL()) && !sameHost(r.given, repo.GetCloneURL()):
		return stop(found.Finding("other_host", words.New("github.other_host", "url", repo.GetCloneURL())))
	case !strings.EqualFold(repo.GetFullName(), fullName):
		return stop(found.Finding("moved", words.New("finding.moved", "url", repo.GetCloneURL())))
	}

	report := &findings{r.Mirror.Check(ctx, cmp.Or(baseBranch, repo.GetDefaultBranch()))}
	rights := repo.GetPermissions()
	report.missIf(!rights.GetPush(), "no_write", words.New("finding.no_write", "account", account, "repo", fullName))
	report.missIf(repo.GetArchived() || repo.GetMirrorURL() != "", "read_only", words.New("finding.read_only", "repo", fullName))
	report.missIf(repo.HasPullRequests != nil && !repo.GetHasPullRequests(), "no_pulls", words.New("finding.no_pulls", "repo", fullName))
	// Only a classic token says what it may do.
	if header := response.Header.Values("X-Oauth-Scopes"); len(header) > 0 {
		scopes := strings.Fields(strings.ReplaceAll(header[0], ",", " "))
		enough := slices.Contains(scopes, "repo") || !repo.GetPrivate() && slices.Contains(scopes, "public_repo")
		report.missIf(!enough, "scope", words.New("github.scope"))
		report.warnIf(enough && !slices.Contains(scopes, "workflow"), "workflow_scope", words.New("github.workflow_scope"))
	}
	noAdmin := words.New("finding.no_admin", "account", account, "repo", fullName)
	if repo.GetOwner().GetType() == "User" {
		noAdmin = words.New("github.personal_repository", "account", account, "repo", fullName)
	}
	report.warnIf(!rights.GetAdmin(), "no_admin", noAdmin)
	report.warnIf(user.GetSiteAdmin() || strings.EqualFold(account, r.owner), "personal_token", words.New("github.personal_token", "account", account))
	if len(report.Missing) > 0 {
		return report.Report
	}
	if !report.Empty {
		_, _, err := r.api.Checks.ListCheckRunsForRef(ctx, r.owner, r.name, report.BaseBranch, &sdk.ListCheckRunsOptions{ListOptions: sdk.ListOptions{PerPage: 1}})
		report.warnIf(statusOf(err) == http.StatusForbidden, "no_checks", words.New("github.no_checks"))
	}
	if err := r.checkRules(ctx, report, account, repo); err != nil {
		return stop(r.Advice(r.displayError(err)))
	}
	return report.Report
}

// checkRules only warns, since an account may have leave to pass a rule.
func (r *repository) checkRules(ctx context.Context, report *findings, account string, repo *sdk.Repository) error {
	branch := report.BaseBranch
	base, err := r.readRules(ctx, branch)
	if err != nil {
		return err
	}
	own, err := r.readRulesets(ctx, sampleBranch)
	if err != nil {
		return err
	}
	var classic *sdk.Protection
	if base.classic && repo.GetPermissions().GetAdmin() {
		if classic, _, err = r.api.Repositories.GetBranchProtection(ctx, r.owner, r.name, branch); err != nil && !unoffered(err) && !errors.Is(err, sdk.ErrBranchNotProtected) {
			return err
		}
	}
	reviews := classic.GetRequiredPullRequestReviews()
	reviewed := reviews.GetRequiredApprovingReviewCount() > 0 || reviews.GetRequireCodeOwnerReviews()
	oneStyle := !repo.GetAllowMergeCommit() || !repo.GetAllowSquashMerge() || len(base.sets.RequiredLinearHistory) > 0 || classic.GetRequireLinearHistory().GetEnabled()
	for _, rule := range base.sets.PullRequest {
		reviewed = reviewed || rule.Parameters.RequiredApprovingReviewCount > 0 || rule.Parameters.RequireCodeOwnerReview
		methods := rule.Parameters.AllowedMergeMethods
		oneStyle = oneStyle || len(methods) > 0 && (!slices.Contains(methods, sdk.PullRequestMergeMethodMerge) || !slices.Contains(methods, sdk.PullRequestMergeMethodSquash))
	}
	report.Protected = slices.Contains(base.contexts, forge.StatusContext)
	report.warnIf(oneStyle, "merge_style", words.New("finding.merge_style", "repo", r.fullName()))
	report.warnIf(reviewed, "forge_review", words.New("github.review_required", "branch", branch))
	report.warnIf(len(base.sets.MergeQueue) > 0, "merge_queue", words.New("github.merge_queue", "branch", branch))
	report.warnIf(classic != nil && !classic.GetEnforceAdmins().GetEnabled(), "admins_exempt", words.New("github.admins_exempt", "account", account, "branch", branch))
	report.warnIf(len(own.Creation)+len(own.Update)+len(own.NonFastForward)+len(own.PullRequest)+len(own.RequiredStatusChecks) > 0, "own_branches", words.New("github.own_branches"))
	report.warnIf(!report.Protected, "unprotected", words.New("finding.unprotected", "branch", branch))
	return nil
}

func sameHost(a, b string) bool {
	first, _ := git.ParseURL(a)
	second, err := git.ParseURL(b)
	return err == nil && first.Host == second.Host
}

type findings struct{ forge.Report }

func (f *findings) missIf(holds bool, code string, says words.Phrase) {
	if holds {
		f.Missing = append(f.Missing, found.Finding(code, says))
	}
}

func (f *findings) warnIf(holds bool, code string, says words.Phrase) {
	if holds {
		f.Warnings = append(f.Warnings, found.Finding(code, says))
	}
}
