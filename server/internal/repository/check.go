package repository

import (
	"cmp"
	"context"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// Connect refuses a repository that the tracker could not work with, and fills
// in its forge and base branch. An empty one gets a first commit, since
// branches need a common start.
func (r *Forges) Connect(ctx context.Context, repo api.Repo) (api.Repo, error) {
	url := new(repo.URL)
	r.connecting.Store(url, nil)
	defer r.connecting.Delete(url)
	if repo.Forge == "" {
		repo.Forge = cmp.Or(r.KindOf(ctx, repo.URL), api.ForgeGit)
	}
	if strings.HasPrefix(repo.BaseBranch, BranchPrefix) {
		return repo, words.Invalid("repo.base_branch", "repo.own_branch", "prefix", BranchPrefix)
	}
	remote, err := r.Open(repo)
	if err != nil {
		return repo, words.Of(err).Refusal(api.CodeInvalid, "repo.url")
	}
	report := remote.Check(ctx, repo.BaseBranch)
	if len(report.Missing) > 0 {
		return repo, refusal(report.Missing)
	}
	repo.BaseBranch = report.BaseBranch
	if report.Empty {
		first, err := remote.Commit(ctx, forge.Commit{Message: "Start the repository", At: time.Now()})
		if err == nil {
			err = remote.Push(ctx, repo.BaseBranch, "", first)
		}
		if err != nil {
			return repo, words.Invalid("repo.url", "repo.empty", "cause", err)
		}
	}
	_ = r.watch(ctx, repo.Forge, remote) // the poll stands in, and repo.check gives the reason
	return repo, nil
}

func refusal(missing []forge.Finding) error {
	field, texts := "repo.url", make([]words.Phrase, len(missing))
	for i, finding := range missing {
		if texts[i] = words.From(finding.Wording, finding.Text); finding.Code == "branch_name" || finding.Code == "base_branch" {
			field = "repo.base_branch"
		}
	}
	return words.Join(" ", texts...).Refusal(api.CodeInvalid, field)
}

func (r *Forges) check(ctx context.Context, c *call.Call, in api.ProjectInput) (api.RepoReport, error) {
	repo, err := Of(c.Roster, c.Actor, in.Project)
	if err != nil {
		return api.RepoReport{}, err
	}
	return r.report(ctx, repo), nil
}

func (r *Forges) protect(ctx context.Context, c *call.Call, in api.RepoProtectInput) (report api.RepoReport, err error) {
	repo, err := Of(c.Roster, c.Actor, in.Project)
	if err != nil {
		return report, err
	}
	remote, _ := r.Open(repo)
	hosted, ok := remote.(forge.Hosted)
	if !ok {
		return report, words.Refuse(api.CodeConflict, "repo.cannot_protect")
	}
	if err := hosted.Protect(ctx, repo.BaseBranch); err != nil {
		return report, words.Refuse(api.CodeConflict, "repo.not_protected", "branch", repo.BaseBranch, "cause", err)
	}
	report = r.report(ctx, repo)
	return call.Commit(ctx, c, call.Unlocked, func(tx *call.Tx) (api.RepoReport, error) {
		tx.Notice(strings.ToUpper(in.Project), "", words.New("notice.branch_protected", "member", tx.Actor.Name, "branch", repo.BaseBranch))
		return report, nil
	})
}

func (r *Forges) report(ctx context.Context, repo api.Repo) api.RepoReport {
	var report forge.Report
	if remote, err := r.Open(repo); err != nil {
		report.Missing = []forge.Finding{finding("not_connected", words.Of(err))}
	} else if report = remote.Check(ctx, repo.BaseBranch); len(report.Missing) == 0 {
		if err := r.watch(ctx, repo.Forge, remote); err != nil {
			report.Warnings = append(report.Warnings, finding("no_webhook", words.New("finding.no_webhook", "cause", err)))
		}
	}
	if repo.Forge == api.ForgeGit {
		if kind := r.KindOf(ctx, repo.URL); kind != "" {
			report.Warnings = append(report.Warnings, finding("used_as_plain", words.New("finding.used_as_plain", "forge", r.site(kind).Name())))
		}
	}
	return api.RepoReport{Repo: repo, Protected: report.Protected, Missing: findings(report.Missing), Warnings: findings(report.Warnings)}
}

func finding(code string, says words.Phrase) forge.Finding {
	return forge.Finding{Code: code, Text: says.String(), Wording: says.Wording()}
}

func findings(found []forge.Finding) []api.Finding {
	shown := make([]api.Finding, len(found))
	for i, finding := range found {
		shown[i] = api.Finding(finding)
	}
	return shown
}

// Of returns the repository of a project that actor sees.
func Of(team *roster.Roster, actor call.Actor, key string) (api.Repo, error) {
	project, err := team.Project(actor.Member, key)
	if err != nil {
		return api.Repo{}, err
	}
	if project.Repo == nil {
		return api.Repo{}, words.Refuse(api.CodeConflict, "repo.none", "project", project.Key)
	}
	return *project.Repo, nil
}
