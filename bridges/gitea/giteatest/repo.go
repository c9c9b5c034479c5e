package giteatest

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
)

// Account is a user of Gitea, with a client that acts as that user.
type Account struct {
	Login, Token string
	*sdk.Client
}

// Account makes a user whose login starts with name. Without scopes, its token
// has those that the tracker asks for.
func (s *Server) Account(t testing.TB, name string, scopes ...sdk.AccessTokenScope) *Account {
	t.Helper()
	login := name + "-" + strings.ToLower(rand.Text()[:6])
	_, _, err := s.client(t, sdk.SetBasicAuth(adminName, password)).AdminCreateUser(
		sdk.CreateUserOption{Username: login, Email: login + "@example.com", Password: password, MustChangePassword: new(false)})
	require.NoError(t, err)
	if len(scopes) == 0 {
		scopes = []sdk.AccessTokenScope{"write:repository", "write:issue", "read:user"}
	}
	token, _, err := s.client(t, sdk.SetBasicAuth(login, password)).CreateAccessToken(sdk.CreateAccessTokenOption{Name: "test", Scopes: scopes})
	require.NoError(t, err)
	return &Account{Login: login, Token: token.Token, Client: s.client(t, sdk.SetToken(token.Token))}
}

func (s *Server) client(t testing.TB, auth sdk.ClientOption) *sdk.Client {
	client, err := sdk.NewClient(s.URL, auth, sdk.SetGiteaVersion(""))
	require.NoError(t, err)
	return client
}

// Repo is a private repository.
type Repo struct {
	Name, URL, SSHURL string
	// Person owns it, and Bot administers it.
	Person, Bot *Account
	t           testing.TB
}

// Repo makes a repository whose main has a README.md, or an empty one.
func (s *Server) Repo(t testing.TB, initialised bool) *Repo {
	t.Helper()
	r := &Repo{Name: "web", Person: s.Account(t, "person", sdk.AccessTokenScopeAll), Bot: s.Account(t, "bot"), t: t}
	return r.create(initialised)
}

// Another makes a second repository of the same person and bot.
func (r *Repo) Another(name string) *Repo {
	r.t.Helper()
	return (&Repo{Name: name, Person: r.Person, Bot: r.Bot, t: r.t}).create(true)
}

func (r *Repo) create(initialised bool) *Repo {
	r.t.Helper()
	repo, _, err := r.Person.CreateRepo(sdk.CreateRepoOption{Name: r.Name, Private: true, AutoInit: initialised, Readme: "Default", DefaultBranch: "main"})
	require.NoError(r.t, err)
	r.URL, r.SSHURL = repo.CloneURL, repo.SSHURL
	r.Admit(r.Bot, sdk.AccessModeAdmin)
	return r
}

// Admit makes an account a collaborator.
func (r *Repo) Admit(account *Account, mode sdk.AccessMode) {
	r.t.Helper()
	_, err := r.Person.AddCollaborator(r.Person.Login, r.Name, account.Login, sdk.AddCollaboratorOption{Permission: &mode})
	require.NoError(r.t, err)
}

// Work makes a working copy that signs in as Person.
func (r *Repo) Work() *gittest.Dir {
	// Gitea's LFS server takes a token only as a password.
	basic := base64.StdEncoding.EncodeToString([]byte(r.Person.Login + ":" + r.Person.Token))
	return gittest.Work(r.t, r.URL, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Basic "+basic)
}

// Status reports on a commit, as Gitea Actions does.
func (r *Repo) Status(commit, context string, state sdk.StatusState) {
	r.t.Helper()
	_, _, err := r.Person.CreateStatus(r.Person.Login, r.Name, commit,
		sdk.CreateStatusOption{Context: context, State: state, TargetURL: "https://ci.example.com/" + context})
	require.NoError(r.t, err)
}

// Review gives an account's review of a pull request.
func (r *Repo) Review(account *Account, number int64, review sdk.CreatePullReviewOptions) {
	r.t.Helper()
	_, _, err := account.CreatePullReview(r.Person.Login, r.Name, number, review)
	require.NoError(r.t, err)
}

// Pull reads a pull request.
func (r *Repo) Pull(number int64) *sdk.PullRequest {
	r.t.Helper()
	pull, _, err := r.Person.GetPullRequest(r.Person.Login, r.Name, number)
	require.NoError(r.t, err)
	return pull
}

// Edit changes a pull request by hand.
func (r *Repo) Edit(number int64, edit sdk.EditPullRequestOption) {
	r.t.Helper()
	_, _, err := r.Person.EditPullRequest(r.Person.Login, r.Name, number, edit)
	require.NoError(r.t, err)
}
