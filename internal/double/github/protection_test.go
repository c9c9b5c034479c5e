package github

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func (w *world) refusedPush(refspec string) string {
	w.t.Helper()
	out, err := w.work.Try("push", "--force", w.URL, refspec)
	require.Error(w.t, err, out)
	return out
}

func TestProtectionBindsPushesAndMerges(t *testing.T) {
	w := newWorld(t)
	w.ask(404, "GET", "/branches/main/protection", nil)
	w.ask(200, "PUT", "/branches/main/protection", object{
		"required_status_checks": object{"strict": false, "contexts": []string{"ci"}}, "enforce_admins": true, "restrictions": object{"users": []string{"bot", "person"}, "teams": []string{}},
		"required_pull_request_reviews": object{"required_approving_review_count": 1},
	})
	w.ask(200, "POST", "/branches/main/protection/required_status_checks/contexts", object{"contexts": []string{"deploy"}})
	require.Equal(t, `["ci","deploy"]`, w.get("/branches/main/protection").Get("required_status_checks.contexts").Raw)
	require.Equal(t, "everyone", w.get("/branches/main").Get("protection.required_status_checks.enforcement_level").Str)

	out := w.refusedPush("HEAD:refs/heads/main")
	require.Contains(t, out, "GH006: Protected branch update failed for refs/heads/main.")
	require.Contains(t, out, "(protected branch hook declined)")
	refusal := func() string { return w.ask(405, "PUT", "/pulls/1/merge", object{}).Get("message").Str }
	require.Contains(t, refusal(), "At least 1 approving review")
	w.Review(w.Person, 1, Review{Event: "APPROVE"})
	require.Equal(t, "2 of 2 required status checks are expected.", refusal())
	w.Check(w.head, Check{Name: "deploy", State: "skipped"})
	w.Status(w.head, "ci", "failure")
	require.Equal(t, `Required status check "ci" is failing.`, refusal())
	w.Status(w.head, "ci", "success")
	w.Merge(1, "merge")

	w.ask(200, "PATCH", "/branches/main/protection/required_status_checks", object{"checks": []object{{"context": "ci", "app_id": ActionsID}}})
	require.EqualValues(t, ActionsID, w.get("/branches/main/protection/required_status_checks").Get("checks.0.app_id").Int())
}

func TestAdministratorsPassProtectionButNotRulesets(t *testing.T) {
	w := newWorld(t)
	w.Protect("task/1", Protection{PullRequest: true})
	require.True(t, w.get("/branches/task/1/protection").Get("required_pull_request_reviews").Exists())
	w.push("task/1", "b.txt", "b\n")
	require.Contains(t, w.refusedPush("HEAD~1:refs/heads/task/1"), "Cannot force-push")
	require.Contains(t, w.refusedPush(":task/1"), "Cannot delete")

	w.Ruleset("main", Protection{Approvals: 1, Checks: []string{"ci"}, LinearHistory: true, MergeQueue: true, Locked: true})
	require.Len(t, w.get("/rules/branches/main").Array(), 7)
	require.Contains(t, w.refusedPush("HEAD:refs/heads/main"), "(push declined due to repository rule violations)")
	require.Contains(t, w.ask(405, "PUT", "/pulls/1/merge", object{}).Raw, "Repository rule violations found")

	w.Configure(func(s *Settings) { s.FreePlan = true })
	w.ask(403, "GET", "/branches/main/protection", nil)
	w.Admit(w.Bot, Write)
	w.ask(404, "GET", "/branches/task/1/protection", nil)
}

func TestGitNeedsATokenAndARole(t *testing.T) {
	w := newWorld(t)
	require.Contains(t, w.refusedPush("HEAD:refs/pull/1/merge"), "hidden ref")
	reader := w.server.Account("reader")
	work := w.WorkAs(reader)
	out, _ := work.Try("ls-remote", w.URL)
	require.Contains(t, out, "not found")
	w.Admit(reader, Read)
	require.Equal(t, "read", w.get("/collaborators/reader/permission").Get("permission").Str)
	work.Start("main")
	out, _ = work.Try("push", w.URL, "HEAD:refs/heads/mine")
	require.Contains(t, out, "denied to reader")
	reader.Revoke()
	_, err := work.Try("ls-remote", w.URL)
	require.Error(t, err)
}

func TestARulesetMadeThroughTheAPIIsEnforced(t *testing.T) {
	w := newWorld(t)
	set := object{
		"name": "Review", "enforcement": "active", "conditions": object{"ref_name": object{"include": []string{"~DEFAULT_BRANCH"}, "exclude": []string{}}},
		"rules": []object{{"type": "required_status_checks", "parameters": object{
			"strict_required_status_checks_policy": false, "required_status_checks": []object{{"context": "review"}},
		}}},
	}
	w.ask(201, "POST", "/rulesets", set)
	w.ask(422, "POST", "/rulesets", set)
	require.Equal(t, []Protection{{Checks: []string{"review"}, AllowDeletions: true, AllowForcePushes: true}}, w.Rulesets("main"))
	require.Empty(t, w.get("/rules/branches/task/1").Array())
	require.Contains(t, w.refusedPush("HEAD:refs/heads/main"), `Required status check "review" is expected.`)
	w.Status(w.head, "review", "success")
	w.work.Push("main")
	require.Equal(t, w.head, w.Pull(1).MergeCommit)
}
