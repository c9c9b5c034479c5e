package conformance

import (
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server/forge"
)

func checkSaysWhatIsMissing(s *scene) {
	check := func(account forgetest.Account) forge.Report {
		_, hosted := s.repo.Open(account)
		return hosted.Check(s.Context(), "")
	}
	require.Equal(s, s.repo.Bot.Login, must(s.host.Account(s.Context()))(s))
	require.Equal(s, []string{"token"}, Codes(check(forgetest.Account{Token: "wrong"}).Missing))
	guest := s.repo.Account("guest")
	require.Equal(s, []string{"no_access"}, Codes(check(guest).Missing))
	s.repo.Admit(guest, forgetest.Read)
	require.Equal(s, []string{"no_write"}, Codes(check(guest).Missing))
	s.repo.Admit(guest, forgetest.Write)
	report := check(guest)
	require.Empty(s, report.Missing)
	require.Equal(s, []string{"no_admin", "unprotected"}, Codes(report.Warnings))
	require.Equal(s, []string{"personal_token", "unprotected"}, Codes(check(s.repo.Person).Warnings))

	path, site := s.repo.Person.Login+"/web.git", s.host.(forge.Site)
	for _, url := range []string{s.repo.URL, "git@127.0.0.1:" + path, "ssh://git@127.0.0.1:2222/" + strings.ToUpper(s.repo.Person.Login) + "/web"} {
		require.True(s, site.Serves(s.Context(), url), url)
		require.Equal(s, s.hosted.ID(), must(s.host.Open(url))(s).ID())
	}
	elsewhere := "https://elsewhere.invalid/" + path
	require.False(s, site.Serves(s.Context(), elsewhere))
	require.Equal(s, []string{"other_host"}, Codes(must(s.host.Open(elsewhere))(s).Check(s.Context(), "").Missing))
}

func protectionKeepsOtherRules(s *scene) {
	s.repo.Require(2, "build")
	require.False(s, s.hosted.Check(s.Context(), "").Protected)
	for range 2 {
		require.NoError(s, s.hosted.Protect(s.Context(), "main"))
	}
	report := s.hosted.Check(s.Context(), "")
	require.True(s, report.Protected)
	require.Empty(s, report.Missing)
	require.NotContains(s, Codes(report.Warnings), "unprotected")
	approvals, contexts := s.repo.Requirements()
	require.Equal(s, 2, approvals)
	require.Contains(s, contexts, "build")
}

func tokenStaysHidden(s *scene) {
	ctx, dir := s.Context(), s.TempDir()
	host := must(s.repo.Connect(s.repo.HostURL, s.repo.Bot.Token, dir))(s)
	hosted := must(host.Open(s.repo.URL))(s).(forge.Hosted)
	head := must(hosted.Fetch(ctx))(s)["main"]
	gittest.RequireAbsent(s, dir, s.repo.Bot.Token)

	s.repo.Intercept.Store(new(forgetest.Interceptor(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Error(w, `{"message": "you sent `+r.Header.Get("Authorization")+`"}`, http.StatusBadRequest)
	})))
	second := func(_ any, err error) error { return err }
	issues := hosted.(forge.IssueTracker)
	for i, err := range []error{
		second(host.Account(ctx)), second(hosted.OpenPulls(ctx)), second(hosted.Pull(ctx, 1)), second(hosted.PutPull(ctx, forge.Pull{Title: "Title"})),
		second(hosted.Verdicts(ctx, 1, nil)), second(hosted.Statuses(ctx, head)), second(issues.LabelledIssues(ctx, "board")), second(issues.Labeller(ctx, 1, "board")),
		second(issues.LastingID(ctx)),
		hosted.Watch(ctx, s.repo.HostURL), hosted.Protect(ctx, "main"), hosted.ClosePull(ctx, 1), hosted.MergePull(ctx, 1, forge.Commit{Head: head}),
		hosted.Comment(ctx, 1, "key", "text"), hosted.SetStatus(ctx, head, forge.Status{State: forge.Success}), issues.CloseIssue(ctx, 1, "key", "text"),
	} {
		require.ErrorContains(s, err, "***", "call %d", i)
		require.NotContains(s, err.Error(), s.repo.Bot.Token, "call %d", i)
	}
	require.NotContains(s, hosted.Check(ctx, "").Missing[0].Text, s.repo.Bot.Token)
}
