package github_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/internal/conformance"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/server/forge"
)

func TestEachRuleIsForetoldAndItsRefusalPassedOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pull := w.propose("a")
	for name, c := range map[string]struct {
		rules           double.Protection
		ruleset         bool
		warning, reason string
	}{
		"a classic review":   {double.Protection{Approvals: 1, EnforceAdmins: true}, false, "forge_review", "approving review"},
		"a ruleset's review": {double.Protection{Approvals: 1}, true, "forge_review", "Repository rule violations found At least 1 approving review"},
		"linear history":     {double.Protection{LinearHistory: true, EnforceAdmins: true}, false, "merge_style", "must not contain merge commits"},
		"only squashes":      {double.Protection{PullRequest: true, MergeMethods: []string{"squash"}}, true, "merge_style", "not allowed"},
		"a merge queue":      {double.Protection{MergeQueue: true}, true, "merge_queue", "merge queue"},
	} {
		if w.Unprotect("main"); c.ruleset {
			w.Ruleset("main", c.rules)
		} else {
			w.Protect("main", c.rules)
		}
		require.Equal(t, []string{c.warning, "unprotected"}, conformance.Codes(w.hosted.Check(t.Context(), "").Warnings), name)
		var refusal *forge.Refusal
		require.ErrorAs(t, w.hosted.MergePull(t.Context(), pull.Number, forge.Commit{Head: pull.Head}), &refusal, name)
		require.Contains(t, refusal.Reason, c.reason)
		require.False(t, refusal.Transient, name)
	}

	w.Bot.Fail(double.Fault{Operation: "pulls/merge", Status: http.StatusBadGateway})
	err := w.hosted.MergePull(t.Context(), pull.Number, forge.Commit{Head: pull.Head})
	require.Error(t, err)
	require.NotErrorAs(t, err, new(*forge.Refusal), "the merge may have been made")
}

func TestProtectionBindsAdministratorsAndLeavesTheClassicRuleAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	classic := double.Protection{Checks: []string{"build"}, Apps: map[string]int64{"build": double.ActionsID}, Strict: true, AllowForcePushes: true}
	w.Protect("main", classic)
	require.NoError(t, w.hosted.Protect(t.Context(), "main"))
	after, _ := w.Protection("main")
	require.Equal(t, classic, after)
	require.Equal(t, []string{"admins_exempt"}, conformance.Codes(w.hosted.Check(t.Context(), "").Warnings))
	pull := w.propose("a")
	require.ErrorContains(t, w.hosted.MergePull(t.Context(), pull.Number, forge.Commit{Head: pull.Head}), forge.StatusContext)
}

func TestACheckKnowsTokensPlansAndRulesOnEveryBranch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	check := func() []string {
		report := w.hosted.Check(t.Context(), "")
		return conformance.Codes(append(report.Missing, report.Warnings...))
	}
	w.Bot.SetScopes("public_repo")
	require.Equal(t, []string{"scope"}, check())
	w.Bot.SetScopes("repo")
	w.Ruleset("teamboard/TASK-1", double.Protection{})
	require.Equal(t, []string{"workflow_scope", "own_branches", "unprotected"}, check())

	w.Bot.SetScopes()
	_, w.hosted = w.front.Open(w.front.Bot)
	w.Bot.Forbid("checks/list-for-ref")
	w.Configure(func(s *double.Settings) { s.FreePlan = true })
	require.Equal(t, []string{"no_checks", "unprotected"}, check())
	require.ErrorContains(t, w.hosted.Protect(t.Context(), "main"), "Upgrade")
	w.Configure(func(s *double.Settings) { s.Archived = true })
	require.Equal(t, []string{"read_only"}, check())
	w.Admit(w.Bot, double.Write)
	require.Contains(t, w.hosted.Check(t.Context(), "").Warnings[0].Text, "cannot be its administrator")
	w.Bot.Throttle(double.Throttle{Requests: 1})
	require.Equal(t, []string{"rate_limit"}, check())
}
