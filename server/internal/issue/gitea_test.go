//go:build e2e

package issue_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/bridges/gitea"
	"uix.su/teamboard/bridges/gitea/giteatest"
	"uix.su/teamboard/server/forge"
)

func TestE2EALabelledGiteaIssueGoesToAMergedTaskAndIsClosed(t *testing.T) { mergeStory(t, onGitea(t)) }
func TestE2EWhoseLabelCountsInGitea(t *testing.T)                         { rightsStory(t, onGitea(t)) }
func TestE2EAGiteaIssueWaitsForItsFeature(t *testing.T)                   { featureStory(t, onGitea(t)) }
func TestE2EARenamedGiteaRepositoryKeepsItsTasks(t *testing.T)            { renameStory(t, onGitea(t)) }

func TestE2EGiteasFormerNameTakesNoWriteAndMayPassToAnotherRepository(t *testing.T) {
	g := onGitea(t)
	host, repo := g.connect(g.address(), t.TempDir())
	remote, err := host.Open(repo.URL)
	require.NoError(t, err)
	tracker, owner, former := remote.(forge.IssueTracker), g.repo.Person, g.repo.Name
	lastingID := func() string {
		id, err := tracker.LastingID(t.Context())
		require.NoError(t, err)
		return id
	}
	number, first := g.open(owner.Login, "Stays open", ""), lastingID()
	require.NoError(t, remote.(forge.Hosted).Comment(t.Context(), number, "key", "Done"))

	g.rename("site")
	require.Equal(t, first, lastingID())
	require.ErrorContains(t, tracker.CloseIssue(t.Context(), number, "key", "Done"), "has moved")

	_, _, err = owner.CreateRepo(sdk.CreateRepoOption{Name: former})
	require.NoError(t, err)
	require.NotEqual(t, first, lastingID())
}

func TestE2EGiteaListsOnlyWhatHasTheLabelAndRenewsAnOldWebhook(t *testing.T) {
	g := onGitea(t)
	host, repo := g.connect(g.address(), t.TempDir())
	remote, err := host.Open(repo.URL)
	require.NoError(t, err)
	hosted, tracker, owner := remote.(forge.Hosted), remote.(forge.IssueTracker), g.repo.Person

	first := g.open(owner.Login, "The oldest", "")
	g.label(owner.Login, first)
	for i := range 50 {
		g.open(owner.Login, strconv.Itoa(i), "")
	}
	for name, want := range map[string]int{label: 1, "BOARD": 1, "absent": 0} {
		issues, err := tracker.LabelledIssues(t.Context(), name)
		require.NoError(t, err)
		require.Len(t, issues, want, name)
	}
	require.NoError(t, tracker.CloseIssue(t.Context(), 999, "key", "It was deleted"))

	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	hooks := func() []*sdk.Hook {
		require.NoError(t, hosted.Watch(t.Context(), receiver.URL))
		all, _, err := owner.ListRepoHooks(owner.Login, g.repo.Name, sdk.ListHooksOptions{})
		require.NoError(t, err)
		require.Len(t, all, 1)
		return all
	}
	_, err = owner.EditRepoHook(owner.Login, g.repo.Name, hooks()[0].ID, sdk.EditHookOption{Events: []string{"push", "delete", "pull_request", "status"}})
	require.NoError(t, err)
	renewed := hooks()[0]
	require.Subset(t, renewed.Events, []string{"issue_label", "issue_comment", "status"})
	require.Equal(t, renewed.ID, hooks()[0].ID)
}

var sharedGitea = sync.OnceValues(func() (*giteatest.Server, error) {
	started, err := giteatest.Start()
	if err == nil {
		afterAll = append(afterAll, started.Stop)
	}
	return started, err
})

type giteaSite struct {
	t        *testing.T
	server   *giteatest.Server
	repo     *giteatest.Repo
	accounts map[string]*giteatest.Account
	labelID  int64
}

func onGitea(t *testing.T) *giteaSite {
	t.Parallel()
	shared, err := sharedGitea()
	require.NoError(t, err)
	repo := shared.Repo(t, true)
	made, _, err := repo.Person.CreateLabel(repo.Person.Login, repo.Name, sdk.CreateLabelOption{Name: label, Color: "#336699"})
	require.NoError(t, err)
	return &giteaSite{t, shared, repo, map[string]*giteatest.Account{repo.Person.Login: repo.Person}, made.ID}
}

func (g *giteaSite) connect(front, dir string) (forge.Forge, api.RepoPatch) {
	host, err := gitea.New(gitea.Config{URL: front, Token: g.repo.Bot.Token, Dir: dir})
	require.NoError(g.t, err)
	return host, api.RepoPatch{URL: front + "/" + g.repo.Person.Login + "/web.git", Forge: api.ForgeGitea}
}

func (g *giteaSite) address() string    { return g.server.URL }
func (g *giteaSite) work() *gittest.Dir { return g.repo.Work() }

func (g *giteaSite) rename(name string) {
	_, _, err := g.repo.Person.EditRepo(g.repo.Person.Login, g.repo.Name, sdk.EditRepoOption{Name: &name})
	require.NoError(g.t, err)
	g.repo.Name = name
}

func (g *giteaSite) account(name string) string {
	account := g.server.Account(g.t, name)
	g.repo.Admit(account, sdk.AccessModeWrite)
	g.accounts[account.Login] = account
	return account.Login
}

func (g *giteaSite) open(author, title, body string) int64 {
	issue, _, err := g.accounts[author].CreateIssue(g.repo.Person.Login, g.repo.Name, sdk.CreateIssueOption{Title: title, Body: body})
	require.NoError(g.t, err)
	return issue.Index
}

func (g *giteaSite) label(login string, number int64) {
	_, _, err := g.accounts[login].AddIssueLabels(g.repo.Person.Login, g.repo.Name, number, sdk.IssueLabelsOption{Labels: []int64{g.labelID}})
	require.NoError(g.t, err)
}

func (g *giteaSite) unlabel(login string, number int64) {
	_, err := g.accounts[login].DeleteIssueLabel(g.repo.Person.Login, g.repo.Name, number, g.labelID)
	require.NoError(g.t, err)
}

func (g *giteaSite) comment(login string, number int64, text string) {
	_, _, err := g.accounts[login].CreateIssueComment(g.repo.Person.Login, g.repo.Name, number, sdk.CreateIssueCommentOption{Body: text})
	require.NoError(g.t, err)
}

func (g *giteaSite) state(number int64) (closed bool, texts []string) {
	issue, _, err := g.repo.Person.GetIssue(g.repo.Person.Login, g.repo.Name, number)
	require.NoError(g.t, err)
	comments, _, err := g.repo.Person.ListIssueComments(g.repo.Person.Login, g.repo.Name, number, sdk.ListIssueCommentOptions{})
	require.NoError(g.t, err)
	for _, comment := range comments {
		texts = append(texts, comment.Body)
	}
	return issue.State == sdk.StateClosed, texts
}
