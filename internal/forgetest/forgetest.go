// Package forgetest lets one test run on every hosted forge. It does there what people and CI would do.
package forgetest

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/forge"
)

// Account is a user of a forge.
type Account struct{ Login, Token string }

// Access is a role in a repository.
type Access int

// The roles.
const (
	Read Access = iota
	Write
	Admin
)

// Driver is what differs between forges. Person acts unless an account is named, and a step that fails ends the test.
type Driver interface {
	// Connect makes the adapter for the forge at url.
	Connect(url, token, dir string) (forge.Host, error)
	// Work makes a working copy.
	Work() *gittest.Dir
	// Account makes a user who has no access yet.
	Account(name string) Account
	Admit(account Account, access Access)
	// Require protects main. Requirements reads back what that rule asks.
	Require(approvals int, contexts ...string)
	Requirements() (approvals int, contexts []string)
	Webhooks() int

	OpenPull(branch, title, body string) int64
	Pull(number int64) forge.Pull
	SetOpen(pull int64, open bool)
	// TrySquash merges a pull request by hand, if the forge lets it now.
	TrySquash(pull int64) bool
	// Review is only a comment if it has no verdict.
	Review(account Account, pull int64, review forge.Verdict)

	// Status takes "pending", "success", "failure" or "error".
	Status(commit, context, state string)
	// FailJob pushes a branch on which the job test of the workflow CI prints a log and fails. It returns the branch's head.
	FailJob(branch, log string) string
	// ReviewStatus is the state of forge.StatusContext, or "".
	ReviewStatus(commit string) forge.State

	OpenIssue(author Account, title, body string) int64
	IssueIsOpen(number int64) bool
	// Label, Comment and Comments serve issues and pull requests alike.
	Label(account Account, number int64, label string)
	Comment(account Account, number int64, text string)
	Comments(number int64) []string
}

// Repo is a private repository, which Person owns and Bot administers.
type Repo struct {
	Driver
	// Kind is the forge's, as a project names it.
	Kind        string
	Person, Bot Account
	// HostURL and URL lead to the forge and the repository through a proxy, on which a test can hold or fail a request.
	HostURL, URL string
	Intercept    atomic.Pointer[Interceptor]

	t    testing.TB
	date atomic.Pointer[time.Time]
}

// Interceptor stands between the tracker and a forge.
type Interceptor func(w http.ResponseWriter, r *http.Request, forge http.Handler)

// serve starts the proxy.
func (r *Repo) serve(t testing.TB, hostURL, name string) *Repo {
	target, err := url.Parse(hostURL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	proxy.ModifyResponse = func(response *http.Response) error {
		if date := r.date.Load(); date != nil {
			response.Header.Set("Date", date.UTC().Format(http.TimeFormat))
		}
		return nil
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if intercept := r.Intercept.Load(); intercept != nil {
			(*intercept)(w, request, proxy)
		} else {
			proxy.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(front.Close)
	r.t, r.HostURL, r.URL = t, front.URL, front.URL+"/"+r.Person.Login+"/"+name+".git"
	return r
}

// SetDate stops the clock that dates the forge's answers. At a later date, all that has happened there seems older.
func (r *Repo) SetDate(date time.Time) { r.date.Store(&date) }

// Open connects a new adapter as an account, and opens the repository with it.
func (r *Repo) Open(account Account) (forge.Host, forge.Hosted) {
	r.t.Helper()
	host, err := r.Connect(r.HostURL, account.Token, r.t.TempDir())
	require.NoError(r.t, err)
	opened, err := host.Open(r.URL)
	require.NoError(r.t, err)
	return host, opened.(forge.Hosted)
}

func pushWorkflow(work *gittest.Dir, folder, branch string) string {
	work.Start("main")
	head := work.Commit(map[string]string{
		folder + "/workflows/ci.yaml": "name: CI\non: push\njobs:\n  test:\n    runs-on: any\n    steps:\n      - run: make test\n"})
	work.Push(branch)
	return head
}
