//go:build e2e

package gitea_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/gitea/giteatest"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

const patience = 2 * time.Minute

var server *giteatest.Server

func TestMain(m *testing.M) {
	var err error
	if server, err = giteatest.Start(); err != nil {
		log.Fatal(err)
	}
	defer server.Stop()
	m.Run()
}

func open(t *testing.T, repo *giteatest.Repo, token string) forge.Hosted {
	opened, err := connect(t, server.URL, token).Open(repo.URL)
	require.NoError(t, err)
	return opened.(forge.Hosted)
}

func codes(findings []forge.Finding) (codes []string) {
	for _, finding := range findings {
		codes = append(codes, finding.Code)
	}
	return codes
}

func TestE2ECheckSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	ctx, repo := t.Context(), server.Repo(t, true)
	check := func(token string) forge.Report { return open(t, repo, token).Check(ctx, "") }

	require.Equal(t, []string{"token"}, codes(check("wrong").Missing))
	reader := server.Account(t, "reader")
	require.Equal(t, []string{"no_access"}, codes(check(reader.Token).Missing))
	repo.Admit(reader, sdk.AccessModeRead)
	require.Equal(t, []string{"no_write"}, codes(check(reader.Token).Missing))
	narrow := server.Account(t, "narrow", "write:repository", "read:user")
	repo.Admit(narrow, sdk.AccessModeWrite)
	report := check(narrow.Token)
	require.Equal(t, []string{"scope"}, codes(report.Missing))
	require.Equal(t, []string{"no_admin", "unprotected"}, codes(report.Warnings))
	require.Equal(t, []string{"personal_token", "unprotected"}, codes(check(repo.Person.Token).Warnings))

	_, _, err := repo.Person.CreateBranchProtection(repo.Person.Login, repo.Name,
		sdk.CreateBranchProtectionOption{RuleName: "main", RequiredApprovals: 2, EnableStatusCheck: true, StatusCheckContexts: []string{"build"}})
	require.NoError(t, err)
	require.NoError(t, open(t, repo, repo.Bot.Token).Protect(ctx, "main"))
	require.Equal(t, forge.Report{BaseBranch: "main", Protected: true}, check(repo.Bot.Token))
	rule, _, err := repo.Person.GetBranchProtection(repo.Person.Login, repo.Name, "main")
	require.NoError(t, err)
	require.Equal(t, []string{"build", forge.StatusContext}, rule.StatusCheckContexts)
	require.EqualValues(t, 2, rule.RequiredApprovals)
}

func TestE2EABranchIsProtectedRightAfterTheFirstPush(t *testing.T) {
	t.Parallel()
	repo := server.Repo(t, false)
	hosted, work := open(t, repo, repo.Bot.Token), repo.Work()
	work.Git("commit", "--allow-empty", "--message", "First")
	protected := make(chan error)
	go func() {
		for {
			// Until the push there is no such branch. The first other answer counts.
			if err := hosted.Protect(t.Context(), "main"); err == nil || !strings.Contains(strings.ToLower(err.Error()), "not found") {
				protected <- err
				return
			}
		}
	}()
	work.Push("main")
	require.NoError(t, <-protected)
}

func TestE2EEveryRefusalToMergeHasItsReason(t *testing.T) {
	t.Parallel()
	ctx, repo := t.Context(), server.Repo(t, true)
	hosted, work := open(t, repo, repo.Bot.Token), repo.Work()
	base := work.Start("main")
	head := work.Commit(map[string]string{"a": "a\n"})
	work.Push("feature")
	pull, err := hosted.PutPull(ctx, forge.Pull{Branch: "feature", BaseBranch: "main", Title: "WIP: not yet"})
	require.NoError(t, err)
	merge := func(head string) (err error) {
		require.Eventually(t, func() bool {
			err = hosted.MergePull(ctx, pull.Number, forge.Commit{Head: head, Message: "Merge it"})
			refusal, ok := errors.AsType[*forge.Refusal](err)
			return !ok || refusal.Reason != "Gitea refuses: Please try again later"
		}, patience, 200*time.Millisecond)
		return err
	}

	require.ErrorContains(t, merge(head), "Work in progress")
	repo.Edit(pull.Number, sdk.EditPullRequestOption{Title: "Ready"})
	require.Equal(t, &forge.Refusal{Reason: "Gitea refuses: head out of date", Transient: true,
		Words: words.New("merge.gitea_refuses", "reason", "head out of date").Wording()}, merge(base))
	require.NoError(t, hosted.Protect(ctx, "main"))
	require.ErrorContains(t, merge(head), "status checks")
	require.NoError(t, hosted.ClosePull(ctx, pull.Number))
	require.ErrorAs(t, merge(head), new(*forge.Refusal))
	repo.Edit(pull.Number, sdk.EditPullRequestOption{State: new(sdk.StateOpen)})

	require.NoError(t, hosted.SetStatus(ctx, head, forge.Status{Context: forge.StatusContext, State: forge.Success}))
	require.NoError(t, merge(head))
	require.ErrorAs(t, merge(head), new(*forge.Refusal))
	pull, err = hosted.Pull(ctx, pull.Number)
	require.NoError(t, err)
	require.Equal(t, api.MRMerged, pull.State)
	require.Equal(t, work.Branches()["main"], pull.MergeCommit)
}

func TestE2EStatusesAndVerdictsAreReadInFull(t *testing.T) {
	t.Parallel()
	ctx, repo := t.Context(), server.Repo(t, true)
	hosted, work := open(t, repo, repo.Bot.Token), repo.Work()
	work.Start("main")
	head := work.Commit(map[string]string{"a": "a\nb\n"})
	work.Push("feature")

	want := map[string]forge.State{"broken": forge.Failure, "mended": forge.Success, "skipped": "skipped", "warned": "warning"}
	repo.Status(head, "broken", sdk.StatusError)
	repo.Status(head, "mended", sdk.StatusFailure)
	repo.Status(head, "skipped", "skipped")
	repo.Status(head, "warned", sdk.StatusWarning)
	for i := range 59 {
		want[fmt.Sprint("job-", i)] = forge.Success
		repo.Status(head, fmt.Sprint("job-", i), sdk.StatusSuccess)
	}
	repo.Status(head, "mended", sdk.StatusSuccess)
	statuses, err := hosted.Statuses(ctx, head)
	require.NoError(t, err)
	got := map[string]forge.State{}
	for _, status := range statuses {
		got[status.Context] = status.State
	}
	require.Equal(t, want, got)

	pull, err := hosted.PutPull(ctx, forge.Pull{Branch: "feature", BaseBranch: "main", Title: "Add a"})
	require.NoError(t, err)
	for range 2 {
		require.NoError(t, hosted.Comment(ctx, pull.Number, "1", "approved on the board"))
	}
	require.Equal(t, 1, repo.Pull(pull.Number).Comments)
	for range 50 {
		repo.Review(repo.Person, pull.Number, sdk.CreatePullReviewOptions{State: sdk.ReviewStateComment, Body: "no verdict"})
	}
	repo.Review(repo.Person, pull.Number, sdk.CreatePullReviewOptions{State: sdk.ReviewStateRequestChanges, Body: "No",
		Comments: []sdk.CreatePullReviewComment{{Path: "a", NewLineNum: 2, Body: "Почему b?"}}})
	verdicts, err := hosted.Verdicts(ctx, pull.Number, nil)
	require.NoError(t, err)
	require.Len(t, verdicts, 1)
	require.Equal(t, forge.Verdict{ID: verdicts[0].ID, Account: repo.Person.Login, Verdict: api.Reject, Commit: head, Comment: "No",
		Lines: []api.LineComment{{Path: "a", Line: 2, Text: "Почему b?"}}}, verdicts[0])
}

func TestE2EOneSignedWebhookBringsEveryKindOfChange(t *testing.T) {
	t.Parallel()
	ctx, repo := t.Context(), server.Repo(t, true)
	host, hosted := connect(t, server.URL, repo.Bot.Token), open(t, repo, repo.Bot.Token)
	delivered := make(chan string, 100)
	tracker := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, altered := host.Delivery(r.Header, append(body, ' '))
		if id, err := host.Delivery(r.Header, body); err == nil && altered != nil && id == hosted.ID() {
			delivered <- r.Header.Get("X-Gitea-Event-Type")
		}
	}))
	defer tracker.Close()
	for _, token := range []string{repo.Person.Token, repo.Bot.Token, repo.Bot.Token} {
		require.NoError(t, open(t, repo, token).Watch(ctx, tracker.URL))
	}
	hooks, _, err := repo.Person.ListRepoHooks(repo.Person.Login, repo.Name, sdk.ListHooksOptions{})
	require.NoError(t, err)
	require.Len(t, hooks, 1)

	work := repo.Work()
	work.Start("main")
	head := work.Commit(map[string]string{"a": "a\n"})
	work.Push("feature")
	pull, err := hosted.PutPull(ctx, forge.Pull{Branch: "feature", BaseBranch: "main", Title: "Add a"})
	require.NoError(t, err)
	repo.Status(head, "build", sdk.StatusSuccess)
	repo.Review(repo.Person, pull.Number, sdk.CreatePullReviewOptions{State: sdk.ReviewStateApproved})
	for want := map[string]bool{"push": true, "pull_request": true, "status": true, "pull_request_review_approved": true}; len(want) > 0; {
		select {
		case kind := <-delivered:
			delete(want, kind)
		case <-time.After(patience):
			t.Fatalf("not delivered: %v", want)
		}
	}
}
