package issue_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/bridges/github"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/server/forge"
)

func TestALabelledGitHubIssueGoesToAMergedTaskAndIsClosed(t *testing.T) { mergeStory(t, onGitHub(t)) }
func TestWhoseLabelCountsOnGitHub(t *testing.T)                         { rightsStory(t, onGitHub(t)) }
func TestAGitHubIssueWaitsForItsFeature(t *testing.T)                   { featureStory(t, onGitHub(t)) }
func TestARenamedGitHubRepositoryKeepsItsTasks(t *testing.T)            { renameStory(t, onGitHub(t)) }

type githubSite struct {
	t        *testing.T
	server   *double.Server
	repo     *double.Repo
	accounts map[string]*double.Account
}

func onGitHub(t *testing.T) *githubSite {
	t.Parallel()
	server := double.Start(t)
	return &githubSite{t, server, server.Repo(true), map[string]*double.Account{}}
}

func (g *githubSite) connect(front, dir string) (forge.Forge, api.RepoPatch) {
	host, err := github.New(github.Config{URL: front, Token: g.repo.Bot.Token, Dir: dir})
	require.NoError(g.t, err)
	return host, api.RepoPatch{URL: strings.Replace(g.repo.URL, g.server.URL, front, 1), Forge: api.ForgeGitHub}
}

func (g *githubSite) address() string    { return g.server.URL }
func (g *githubSite) work() *gittest.Dir { return g.repo.Work() }
func (g *githubSite) rename(name string) { g.repo.Rename(name) }

func (g *githubSite) account(name string) string {
	account := g.server.Account(name)
	g.repo.Admit(account, double.Triage)
	g.accounts[account.Login] = account
	return account.Login
}

func (g *githubSite) open(author, title, body string) int64 {
	return g.repo.OpenIssue(g.accounts[author], title, body)
}

func (g *githubSite) label(login string, number int64) {
	g.repo.Label(g.accounts[login], number, label)
}

func (g *githubSite) unlabel(login string, number int64) {
	g.repo.Unlabel(g.accounts[login], number, label)
}

func (g *githubSite) comment(login string, number int64, text string) {
	g.repo.Comment(g.accounts[login], number, text)
}

func (g *githubSite) state(number int64) (closed bool, texts []string) {
	closed = g.repo.Issue(number).State == "closed"
	for _, comment := range g.repo.Comments(number) {
		texts = append(texts, comment.Body)
	}
	return closed, texts
}
