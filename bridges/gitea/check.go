package gitea

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

const scopes = "write:repository, write:issue, read:user"

func (r *repository) Check(ctx context.Context, baseBranch string) forge.Report {
	client, fullName := r.client(ctx), r.owner+"/"+r.name
	stop := func(code string, says words.Phrase) forge.Report {
		return forge.Report{BaseBranch: baseBranch, Missing: []forge.Finding{found.Finding(code, says)}}
	}
	user, _, err := client.GetMyUserInfo()
	if err != nil {
		return stop("token", words.New("finding.gitea_down", "url", r.url, "scopes", scopes, "cause", r.displayError(err)))
	}
	repo, response, err := client.GetRepo(r.owner, r.name)
	switch {
	case statusOf(response) == http.StatusNotFound && r.underRepository:
		return stop("no_access", words.New("repo.clone_url", "url", r.url))
	case statusOf(response) == http.StatusNotFound:
		return stop("no_access", words.New("finding.no_access", "account", user.UserName, "repo", fullName))
	case err != nil:
		return stop("token", words.New("finding.token", "scopes", scopes, "cause", r.displayError(err)))
	case !r.knownHost(repo):
		return stop("other_host", words.New("finding.other_host", "url", repo.CloneURL))
	case !strings.EqualFold(repo.FullName, fullName):
		return stop("moved", words.New("finding.moved", "url", repo.CloneURL))
	}

	report := r.Repository.Check(ctx, cmp.Or(baseBranch, repo.DefaultBranch))
	note := func(list *[]forge.Finding, holds bool, code string, says words.Phrase) {
		if holds {
			*list = append(*list, found.Finding(code, says))
		}
	}
	rights := *cmp.Or(repo.Permissions, &sdk.Permission{})
	note(&report.Missing, !rights.Push, "no_write", words.New("finding.no_write", "account", user.UserName, "repo", fullName))
	note(&report.Missing, repo.Archived || repo.Mirror, "read_only", words.New("finding.read_only", "repo", fullName))
	note(&report.Missing, !repo.HasPullRequests, "no_pulls", words.New("finding.no_pulls", "repo", fullName))
	note(&report.Missing, rights.Push && r.lacksScope(ctx), "scope", words.New("finding.scope", "scopes", scopes))
	note(&report.Warnings, !rights.Admin, "no_admin", words.New("finding.no_admin", "account", user.UserName, "repo", fullName))
	note(&report.Warnings, repo.HasPullRequests && (!repo.AllowMerge || !repo.AllowSquash), "merge_style", words.New("finding.merge_style", "repo", fullName))
	note(&report.Warnings, user.IsAdmin || strings.EqualFold(user.UserName, r.owner), "personal_token", words.New("finding.personal_token", "account", user.UserName))
	if branch, err := r.branch(ctx, report.BaseBranch); err == nil {
		report.Protected = branch.EnableStatusCheck && slices.Contains(branch.StatusCheckContexts, forge.StatusContext)
		note(&report.Missing, rights.Push && !branch.UserCanMerge, "no_merge", words.New("finding.no_merge", "account", user.UserName, "branch", report.BaseBranch))
	}
	note(&report.Warnings, !report.Protected, "unprotected", words.New("finding.unprotected", "branch", report.BaseBranch))
	return report
}

func (r *repository) knownHost(repo *sdk.Repository) bool {
	return slices.ContainsFunc([]string{r.url, repo.CloneURL, repo.SSHURL}, func(url string) bool {
		remote, err := git.ParseURL(url)
		return err == nil && remote.Host == r.host
	})
}

// lacksScope edits pull request 0 and comment 0, which cannot exist. A token
// cannot read its own scopes, but Gitea judges them before it looks anything up.
func (r *repository) lacksScope(ctx context.Context) bool {
	return slices.ContainsFunc([]string{"pulls/0", "issues/comments/0"}, func(path string) bool {
		response, err := r.request(ctx, http.MethodPatch, path, struct{}{}, nil)
		return statusOf(response) == http.StatusForbidden && strings.Contains(err.Error(), "scope")
	})
}

func (r *repository) Protect(ctx context.Context, branch string) error {
	client := r.client(ctx)
	current, err := r.branch(ctx, branch)
	if err != nil {
		return r.displayError(err)
	}
	var contexts []string
	if current.EnableStatusCheck {
		contexts = current.StatusCheckContexts
	}
	if slices.Contains(contexts, forge.StatusContext) {
		return nil
	}
	contexts = append(contexts, forge.StatusContext)
	if !current.Protected {
		_, _, err = client.CreateBranchProtection(r.owner, r.name,
			sdk.CreateBranchProtectionOption{RuleName: branch, EnableStatusCheck: true, StatusCheckContexts: contexts})
		return r.displayError(err)
	}
	_, _, err = client.EditBranchProtection(r.owner, r.name, cmp.Or(current.EffectiveBranchProtectionName, branch),
		sdk.EditBranchProtectionOption{EnableStatusCheck: new(true), StatusCheckContexts: contexts})
	return r.displayError(err)
}
