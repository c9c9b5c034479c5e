package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/server/forge"
)

const scopes = "write:repository, write:issue and read:user"

func (r *repository) Check(ctx context.Context, baseBranch string) forge.Report {
	client, fullName := r.client(ctx), r.owner+"/"+r.name
	stop := func(code, format string, args ...any) forge.Report {
		return forge.Report{BaseBranch: baseBranch, Missing: []forge.Finding{finding(code, format, args...)}}
	}
	user, _, err := client.GetMyUserInfo()
	if err != nil {
		return stop("token", "Gitea must be up at %s, and TEAMBOARD_GITEA_TOKEN needs the scopes %s (%v)", r.url, scopes, r.displayError(err))
	}
	repo, response, err := client.GetRepo(r.owner, r.name)
	switch {
	case statusOf(response) == http.StatusNotFound:
		return stop("no_access", "Gitea shows %s no repository %s: check the URL, and add %[1]s as a collaborator", user.UserName, fullName)
	case err != nil:
		return stop("token", "TEAMBOARD_GITEA_TOKEN needs the scopes %s (%v)", scopes, r.displayError(err))
	case !r.knownHost(repo):
		return stop("other_host", "the URL is not on the connected Gitea: use %s", repo.CloneURL)
	case !strings.EqualFold(repo.FullName, fullName):
		return stop("moved", "the repository has moved: use %s", repo.CloneURL)
	}

	report := r.Repository.Check(ctx, cmp.Or(baseBranch, repo.DefaultBranch))
	note := func(list *[]forge.Finding, found bool, code, format string, args ...any) {
		if found {
			*list = append(*list, finding(code, format, args...))
		}
	}
	rights := *cmp.Or(repo.Permissions, &sdk.Permission{})
	note(&report.Missing, !rights.Push, "no_write", "give %s write access to %s", user.UserName, fullName)
	note(&report.Missing, repo.Archived || repo.Mirror, "read_only", "%s is archived or a mirror, so nothing can merge into it", fullName)
	note(&report.Missing, !repo.HasPullRequests, "no_pulls", "turn on pull requests in the settings of %s", fullName)
	note(&report.Missing, rights.Push && r.lacksScope(ctx), "scope", "TEAMBOARD_GITEA_TOKEN needs the scopes %s", scopes)
	note(&report.Warnings, !rights.Admin, "no_admin",
		"make %s an administrator of %s, so that it can install a webhook and protect the base branch; until then changes arrive by polling", user.UserName, fullName)
	note(&report.Warnings, repo.HasPullRequests && (!repo.AllowMerge || !repo.AllowSquash), "merge_style",
		"%s does not allow both merge commits and squashing: allow the one that the policy names", fullName)
	note(&report.Warnings, user.IsAdmin || strings.EqualFold(user.UserName, r.owner), "personal_token",
		"the token looks like a person's own: %s will be the author of every pull request, and so cannot approve any in Gitea; use a bot account", user.UserName)
	if branch, err := r.branch(ctx, report.BaseBranch); err == nil {
		report.Protected = branch.EnableStatusCheck && slices.Contains(branch.StatusCheckContexts, forge.StatusContext)
		note(&report.Missing, rights.Push && !branch.UserCanMerge, "no_merge", "add %s to those who may merge into %s", user.UserName, report.BaseBranch)
	}
	note(&report.Warnings, !report.Protected, "unprotected", "%s is not protected: anyone who can write, agents too, can change it without a review", report.BaseBranch)
	return report
}

func finding(code, format string, args ...any) forge.Finding {
	return forge.Finding{Code: code, Text: fmt.Sprintf(format, args...)}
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
