package forgetest

import (
	"slices"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/gitea"
	"uix.su/teamboard/bridges/gitea/giteatest"
	"uix.su/teamboard/internal/double/actions"
	"uix.su/teamboard/server/forge"
)

// OnGitea drives a repository of a real Gitea.
func OnGitea(t testing.TB, server *giteatest.Server, repo *giteatest.Repo) *Repo {
	d := &onGitea{Repo: repo, t: t, server: server, owner: repo.Person.Login, accounts: map[Account]*giteatest.Account{}}
	return (&Repo{Driver: d, Kind: api.ForgeGitea, Person: d.know(repo.Person), Bot: d.know(repo.Bot)}).serve(t, server.URL, repo.Name)
}

type onGitea struct {
	*giteatest.Repo
	t        testing.TB
	server   *giteatest.Server
	owner    string
	accounts map[Account]*giteatest.Account
}

func (d *onGitea) know(account *giteatest.Account) Account {
	known := Account{account.Login, account.Token}
	d.accounts[known] = account
	return known
}

func (d *onGitea) Connect(url, token, dir string) (forge.Host, error) {
	return gitea.New(gitea.Config{URL: url, Token: token, Dir: dir})
}

func (d *onGitea) Account(name string) Account { return d.know(d.server.Account(d.t, name)) }

func (d *onGitea) Admit(account Account, access Access) {
	d.Repo.Admit(d.accounts[account], [...]sdk.AccessMode{sdk.AccessModeRead, sdk.AccessModeWrite, sdk.AccessModeAdmin}[access])
}

func (d *onGitea) Require(approvals int, contexts ...string) {
	_, _, err := d.Person.CreateBranchProtection(d.owner, d.Name, sdk.CreateBranchProtectionOption{
		RuleName: "main", RequiredApprovals: int64(approvals), EnableStatusCheck: len(contexts) > 0, StatusCheckContexts: contexts})
	require.NoError(d.t, err)
}

func (d *onGitea) Requirements() (int, []string) {
	rule, _, err := d.Person.GetBranchProtection(d.owner, d.Name, "main")
	require.NoError(d.t, err)
	return int(rule.RequiredApprovals), rule.StatusCheckContexts
}

func (d *onGitea) Webhooks() int {
	hooks, _, err := d.Person.ListRepoHooks(d.owner, d.Name, sdk.ListHooksOptions{})
	require.NoError(d.t, err)
	return len(hooks)
}

func (d *onGitea) OpenPull(branch, title, body string) int64 {
	pull, _, err := d.Person.CreatePullRequest(d.owner, d.Name, sdk.CreatePullRequestOption{Head: branch, Base: "main", Title: title, Body: body})
	require.NoError(d.t, err)
	return pull.Index
}

func (d *onGitea) Pull(number int64) forge.Pull {
	p := d.Repo.Pull(number)
	return forge.Pull{Number: number, URL: p.HTMLURL, Title: p.Title, Body: p.Body, Branch: p.Head.Name, BaseBranch: p.Base.Name, Head: p.Head.Sha,
		State: stateOf(p.State == sdk.StateOpen, p.HasMerged)}
}

func (d *onGitea) SetOpen(pull int64, open bool) {
	d.Edit(pull, sdk.EditPullRequestOption{State: new(map[bool]sdk.StateType{true: sdk.StateOpen, false: sdk.StateClosed}[open])})
}

func (d *onGitea) TrySquash(pull int64) bool {
	merged, _, err := d.Person.MergePullRequest(d.owner, d.Name, pull, sdk.MergePullRequestOption{Style: sdk.MergeStyleSquash})
	return merged && err == nil
}

func (d *onGitea) Review(account Account, pull int64, v forge.Verdict) {
	states := map[api.Verdict]sdk.ReviewStateType{"": sdk.ReviewStateComment, api.Approve: sdk.ReviewStateApproved, api.Reject: sdk.ReviewStateRequestChanges}
	review := sdk.CreatePullReviewOptions{State: states[v.Verdict], Body: v.Comment, CommitID: v.Commit}
	for _, line := range v.Lines {
		comment := sdk.CreatePullReviewComment{Path: line.Path, Body: line.Text, NewLineNum: int64(line.Line)}
		if line.Old {
			comment.NewLineNum, comment.OldLineNum = 0, int64(line.Line)
		}
		review.Comments = append(review.Comments, comment)
	}
	d.Repo.Review(d.accounts[account], pull, review)
}

func (d *onGitea) Status(commit, context, state string) {
	d.Repo.Status(commit, context, sdk.StatusState(state))
}

func (d *onGitea) FailJob(branch, log string) string {
	ctx, head := d.t.Context(), pushWorkflow(d.Work(), ".gitea", branch)
	registration, _, err := d.Person.CreateRepoActionRunnerRegistrationToken(d.owner, d.Name)
	require.NoError(d.t, err)
	runner, err := actions.Register(ctx, d.server.URL, registration.Token, "any")
	require.NoError(d.t, err)
	var job *actions.Job
	require.Eventually(d.t, func() bool {
		job, err = runner.Take(ctx)
		return job != nil || err != nil
	}, 2*time.Minute, 100*time.Millisecond)
	require.NoError(d.t, err)
	require.NoError(d.t, runner.Finish(ctx, job, actions.Failure, log))
	return head
}

func (d *onGitea) ReviewStatus(commit string) forge.State {
	combined, _, err := d.Person.GetCombinedStatus(d.owner, d.Name, commit)
	require.NoError(d.t, err)
	for _, status := range combined.Statuses {
		if status.Context == forge.StatusContext {
			return forge.State(status.State)
		}
	}
	return ""
}

func (d *onGitea) OpenIssue(author Account, title, body string) int64 {
	issue, _, err := d.accounts[author].CreateIssue(d.owner, d.Name, sdk.CreateIssueOption{Title: title, Body: body})
	require.NoError(d.t, err)
	return issue.Index
}

func (d *onGitea) IssueIsOpen(number int64) bool {
	issue, _, err := d.Person.GetIssue(d.owner, d.Name, number)
	require.NoError(d.t, err)
	return issue.State == sdk.StateOpen
}

func (d *onGitea) Label(account Account, number int64, label string) {
	labels, _, err := d.Person.ListRepoLabels(d.owner, d.Name, sdk.ListLabelsOptions{})
	require.NoError(d.t, err)
	i := slices.IndexFunc(labels, func(l *sdk.Label) bool { return l.Name == label })
	if i < 0 {
		made, _, err := d.Person.CreateLabel(d.owner, d.Name, sdk.CreateLabelOption{Name: label, Color: "#00aabb"})
		require.NoError(d.t, err)
		labels, i = append(labels, made), len(labels)
	}
	_, _, err = d.accounts[account].AddIssueLabels(d.owner, d.Name, number, sdk.IssueLabelsOption{Labels: []int64{labels[i].ID}})
	require.NoError(d.t, err)
}

func (d *onGitea) Comment(account Account, number int64, text string) {
	_, _, err := d.accounts[account].CreateIssueComment(d.owner, d.Name, number, sdk.CreateIssueCommentOption{Body: text})
	require.NoError(d.t, err)
}

func (d *onGitea) Comments(number int64) (texts []string) {
	comments, _, err := d.Person.ListIssueComments(d.owner, d.Name, number, sdk.ListIssueCommentOptions{})
	require.NoError(d.t, err)
	for _, comment := range comments {
		texts = append(texts, comment.Body)
	}
	return texts
}
