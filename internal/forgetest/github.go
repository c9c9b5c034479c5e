package forgetest

import (
	"fmt"
	"net/http"
	"testing"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/github"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/server/forge"
)

// OnGitHub drives a repository of the GitHub double.
func OnGitHub(t testing.TB, server *double.Server, repo *double.Repo) *Repo {
	d := &onGitHub{Repo: repo, server: server, accounts: map[Account]*double.Account{}}
	return (&Repo{Driver: d, Kind: api.ForgeGitHub, Person: d.know(repo.Person), Bot: d.know(repo.Bot)}).serve(t, server.URL, repo.Name)
}

type onGitHub struct {
	*double.Repo
	server   *double.Server
	accounts map[Account]*double.Account
}

func (d *onGitHub) know(account *double.Account) Account {
	known := Account{account.Login, account.Token}
	account.SetScopes("repo", "workflow")
	d.accounts[known] = account
	return known
}

func (d *onGitHub) Connect(url, token, dir string) (forge.Host, error) {
	return github.New(github.Config{URL: url, Token: token, Dir: dir})
}

func (d *onGitHub) Account(name string) Account { return d.know(d.server.Account(name)) }

func (d *onGitHub) Admit(account Account, access Access) {
	d.Repo.Admit(d.accounts[account], [...]double.Permission{double.Read, double.Write, double.Admin}[access])
}

func (d *onGitHub) Require(approvals int, contexts ...string) {
	d.Protect("main", double.Protection{Approvals: approvals, Checks: contexts, EnforceAdmins: true})
}

func (d *onGitHub) Requirements() (int, []string) {
	rule, _ := d.Protection("main")
	return rule.Approvals, rule.Checks
}

func (d *onGitHub) Webhooks() int { return len(d.Hooks()) }

func (d *onGitHub) OpenPull(branch, title, body string) int64 {
	number := d.Repo.OpenPull(d.Person, branch, "main", title)
	d.Edit(number, double.PullEdit{Body: body})
	return number
}

func (d *onGitHub) Pull(number int64) forge.Pull {
	p := d.Repo.Pull(number)
	pull := forge.Pull{Number: number, Title: p.Title, Body: p.Body, Branch: p.Branch, BaseBranch: p.Base, Head: p.Head, State: stateOf(p.State == "open", p.Merged)}
	pull.URL = fmt.Sprintf("%s/%s/%s/pull/%d", d.server.URL, d.Person.Login, d.Name, number)
	return pull
}

func stateOf(open, merged bool) string {
	switch {
	case merged:
		return api.MRMerged
	case open:
		return api.MROpen
	}
	return api.MRClosed
}

func (d *onGitHub) SetOpen(pull int64, open bool) {
	d.Edit(pull, double.PullEdit{State: map[bool]string{true: "open", false: "closed"}[open]})
}

func (d *onGitHub) TrySquash(pull int64) bool {
	status, _ := d.Person.Call(http.MethodPut, fmt.Sprintf("/repos/%s/%s/pulls/%d/merge", d.Person.Login, d.Name, pull), map[string]string{"merge_method": "squash"})
	return status == http.StatusOK
}

func (d *onGitHub) Review(account Account, pull int64, v forge.Verdict) {
	review := double.Review{Event: map[api.Verdict]string{"": "COMMENT", api.Approve: "APPROVE", api.Reject: "REQUEST_CHANGES"}[v.Verdict], Body: v.Comment, Commit: v.Commit}
	for _, line := range v.Lines {
		review.Lines = append(review.Lines, double.LineComment{Path: line.Path, Line: line.Line, Side: map[bool]string{true: "LEFT", false: "RIGHT"}[line.Old], Body: line.Text})
	}
	d.Repo.Review(d.accounts[account], pull, review)
}

func (d *onGitHub) FailJob(branch, log string) string {
	head := pushWorkflow(d.Work(), ".github", branch)
	d.Suite(head, double.Suite{Name: "CI", Event: "push"})
	d.Check(head, double.Check{Suite: "CI", Name: "test", State: "failure", Log: log})
	return head
}

func (d *onGitHub) ReviewStatus(commit string) (state forge.State) {
	for _, status := range d.Statuses(commit) {
		if status.Context == forge.StatusContext {
			state = forge.State(status.State)
		}
	}
	return state
}

func (d *onGitHub) OpenIssue(author Account, title, body string) int64 {
	return d.Repo.OpenIssue(d.accounts[author], title, body)
}

func (d *onGitHub) IssueIsOpen(number int64) bool { return d.Issue(number).State == "open" }

func (d *onGitHub) Label(account Account, number int64, label string) {
	d.Repo.Label(d.accounts[account], number, label)
}

func (d *onGitHub) Comment(account Account, number int64, text string) {
	d.Repo.Comment(d.accounts[account], number, text)
}

func (d *onGitHub) Comments(number int64) (texts []string) {
	for _, comment := range d.Repo.Comments(number) {
		texts = append(texts, comment.Body)
	}
	return texts
}
