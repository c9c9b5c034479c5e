package github

// route is how the double serves one operation.
type route struct {
	// needs is the least permission on the repository in the path.
	needs Permission
	serve func(*call) reply
}

// routes has the operations by their ids in the description. After a change to
// this file, run scripts/cut-github-description.cjs, which keeps what it names.
var routes = map[string]route{
	"users/get-authenticated": {None, getUser},
	"rate-limit/get":          {None, getRateLimit},

	"repos/get":        {Read, getRepo},
	"repos/get-branch": {Read, getBranch},
	"repos/get-collaborator-permission-level": {Write, getPermission},

	"pulls/list":   {Read, listPulls},
	"pulls/get":    {Read, getPull},
	"pulls/create": {Read, createPull},
	"pulls/update": {Read, updatePull},
	"pulls/merge":  {Write, mergePull},

	"pulls/list-reviews":             {Read, listReviews},
	"pulls/create-review":            {Read, createReview},
	"pulls/dismiss-review":           {Write, dismissReview},
	"pulls/list-review-comments":     {Read, listLineComments},
	"pulls/list-comments-for-review": {Read, listLineCommentsOfReview},

	"issues/list-for-repo":  {Read, listIssues},
	"issues/get":            {Read, getIssue},
	"issues/create":         {Read, createIssue},
	"issues/update":         {Read, updateIssue},
	"issues/add-labels":     {Triage, addLabels},
	"issues/remove-label":   {Triage, removeLabel},
	"issues/list-events":    {Read, listEvents},
	"issues/list-comments":  {Read, listComments},
	"issues/create-comment": {Read, createComment},

	"repos/create-commit-status":         {Write, createStatus},
	"repos/list-commit-statuses-for-ref": {Read, listStatuses},
	"repos/get-combined-status-for-ref":  {Read, getCombinedStatus},

	"checks/list-for-ref":        {Read, listChecks},
	"checks/list-suites-for-ref": {Read, listSuites},
	"checks/get":                 {Read, getCheck},
	"checks/rerequest-run":       {Write, rerequestCheck},

	"actions/list-workflow-runs-for-repo":        {Read, listWorkflowRuns},
	"actions/get-job-for-workflow-run":           {Read, getJob},
	"actions/download-job-logs-for-workflow-run": {Read, getJobLog},
	"actions/re-run-job-for-workflow-run":        {Write, rerunJob},

	"repos/get-branch-protection":          {Admin, getProtection},
	"repos/update-branch-protection":       {Admin, putProtection},
	"repos/get-status-checks-protection":   {Admin, getRequiredChecks},
	"repos/update-status-check-protection": {Admin, updateRequiredChecks},
	"repos/add-status-check-contexts":      {Admin, addRequiredChecks},
	"repos/get-branch-rules":               {Read, listRules},
	"repos/create-repo-ruleset":            {Admin, createRuleset},

	"repos/list-webhooks":  {Admin, listHooks},
	"repos/create-webhook": {Admin, createHook},
	"repos/update-webhook": {Admin, updateHook},
	"repos/delete-webhook": {Admin, deleteHook},
	"repos/ping-webhook":   {Admin, pingHook},
}

// webhooks names the payloads that the double delivers, as the description does.
var webhooks = []string{
	"ping", "push", "status", "check-run-created", "check-run-completed", "issue-comment-created",
	"pull-request-opened", "pull-request-edited", "pull-request-synchronize", "pull-request-closed", "pull-request-reopened",
	"pull-request-labeled", "pull-request-unlabeled", "pull-request-review-submitted", "pull-request-review-dismissed",
	"issues-opened", "issues-edited", "issues-labeled", "issues-unlabeled", "issues-closed", "issues-reopened",
}
