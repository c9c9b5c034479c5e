package github

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"uix.su/teamboard/bridges/git/gittest"
)

// world is a repository with the bot's pull request 1, from the branch "task/1".
type world struct {
	*Repo
	t    *testing.T
	work *gittest.Dir
	head string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Repo: Start(t).Repo(true), t: t}
	w.work = w.Work()
	w.work.Start("main")
	w.head = w.push("task/1", "a.txt", "one\ntwo\n")
	w.OpenPull(w.Bot, "task/1", "main", "Add a")
	return w
}

func (w *world) push(branch, file, content string) string {
	commit := w.work.Commit(map[string]string{file: content})
	w.work.Push(branch)
	return commit
}

// ask calls the API as the bot, and requires a status.
func (w *world) ask(status int, method, path string, body any) gjson.Result {
	w.t.Helper()
	got, answer := w.Bot.Call(method, "/repos/person/web"+path, body)
	require.Equal(w.t, status, got, answer.Raw)
	return answer
}

func (w *world) get(path string) gjson.Result {
	w.t.Helper()
	return w.ask(http.StatusOK, "GET", path, nil)
}

func TestAPullRequestFollowsItsBranchAndIsMergedInGit(t *testing.T) {
	w := newWorld(t)
	require.Equal(t, "null", w.get("/pulls/1").Get("mergeable").Raw)
	require.Equal(t, `[true,"clean",2]`, w.get("/pulls/1").Get("[mergeable,mergeable_state,additions]").Raw)
	require.Contains(t, w.ask(422, "POST", "/pulls", object{"head": "person:task/1", "base": "main", "title": "Again"}).Raw, "already exists")

	head := w.push("task/1", "b.txt", "b\n")
	require.Equal(t, head, w.get("/pulls?head=person:task/1").Get("0.head.sha").Str)
	require.Contains(t, w.work.Git("ls-remote", w.URL, "refs/pull/1/head"), head)
	w.ask(409, "PUT", "/pulls/1/merge", object{"sha": w.head})
	w.Configure(func(s *Settings) { s.AllowMerge, s.DeleteBranchOnMerge = false, true })
	w.ask(405, "PUT", "/pulls/1/merge", object{"sha": head})

	merged := w.ask(200, "PUT", "/pulls/1/merge", object{"sha": head, "merge_method": "squash", "commit_title": "Add both", "commit_message": ""}).Get("sha").Str
	require.Equal(t, merged, w.work.Start("main"))
	require.Equal(t, "Add both\nInitial commit", w.work.Git("log", "--format=%s"))
	require.Equal(t, "b\n", w.work.Read("b.txt"))
	require.Equal(t, map[string]string{"main": merged}, w.work.Branches())
	require.Equal(t, fmt.Sprintf(`["closed",true,%q]`, merged), w.get("/pulls/1").Get("[state,merged,merge_commit_sha]").Raw)
	w.ask(422, "PATCH", "/pulls/1", object{"state": "open"})
}

func TestPushesCloseAndMergePullRequests(t *testing.T) {
	w := newWorld(t)
	w.work.Start("main")
	w.push("rival", "a.txt", "other\n")
	rival := w.OpenPull(w.Person, "rival", "main", "Rival")

	w.work.Start("main")
	w.work.Git("merge", "--no-ff", "--message", "Merge by hand", w.head)
	merge := w.work.Git("rev-parse", "HEAD")
	w.push("main", "later.txt", "later\n")
	require.True(t, w.Pull(1).Merged)
	require.Equal(t, merge, w.Pull(1).MergeCommit)

	w.ask(405, "PUT", "/pulls/2/merge", object{})
	w.work.Git("push", w.URL, ":rival")
	require.Equal(t, "closed", w.Pull(rival).State)
	require.False(t, w.Pull(rival).Merged)
}

func TestAForksPullRequestIsRetargetedAndRebased(t *testing.T) {
	w := newWorld(t)
	stranger := w.server.Account("stranger")
	w.Configure(func(s *Settings) { s.Private = false })
	work := w.Fork(stranger).Work()
	work.Start("main")
	work.Commit(map[string]string{"c.txt": "c\n"})
	work.Push("fix")
	number := w.OpenPull(stranger, "stranger:fix", "main", "Fix")
	head := work.Commit(map[string]string{"c.txt": "better\n"})
	work.Push("fix")
	require.Equal(t, fmt.Sprintf(`[%q,"stranger/web"]`, head), w.get("/pulls/2").Get("[head.sha,head.repo.full_name]").Raw)

	w.Edit(number, PullEdit{Base: "task/1"})
	require.Equal(t, w.Merge(number, "rebase"), w.work.Start("task/1"))
	require.Equal(t, w.head, w.work.Git("rev-parse", "HEAD~2"))
	require.Equal(t, w.work.Git("rev-parse", "HEAD"), w.Pull(1).Head)
}

func TestReviews(t *testing.T) {
	w := newWorld(t)
	w.ask(422, "POST", "/pulls/1/reviews", Review{Event: "APPROVE"})
	w.ask(422, "POST", "/pulls/1/reviews", Review{Event: "COMMENT", Lines: []LineComment{{Path: "a.txt", Line: 3, Body: "Outside"}}})
	id := w.Review(w.Person, 1, Review{Event: "REQUEST_CHANGES", Body: "No", Lines: []LineComment{{Path: "a.txt", Line: 2, Body: "Here"}}})
	w.Review(w.Person, 1, Review{Body: "Pending"})
	require.Equal(t, `["CHANGES_REQUESTED"]`, w.get("/pulls/1/reviews").Get("#.state").Raw)
	require.Equal(t, `{"line":2,"original_line":2}`, w.get("/pulls/1/comments").Get("0.{line,original_line}").Raw)
	require.Equal(t, `{"position":2}`, w.get(fmt.Sprint("/pulls/1/reviews/", id, "/comments")).Get("0.{line,position}").Raw)

	w.push("task/1", "a.txt", "one\n")
	require.Equal(t, `{"original_line":2}`, w.get("/pulls/1/comments").Get("0.{line,original_line}").Raw)
	w.Dismiss(1, id)
	require.Equal(t, `["DISMISSED"]`, w.get("/pulls/1/reviews").Get("#.state").Raw)
}

func TestIssuesIncludePullRequestsAndSayWhoLabelled(t *testing.T) {
	w := newWorld(t)
	number := w.OpenIssue(w.Bot, "Broken", "It is broken.")
	w.OpenIssue(w.Bot, "Unlabelled", "")
	w.Label(w.Person, 1, "agent")
	w.Label(w.Bot, number, "Agent")
	w.Unlabel(w.Bot, number, "agent")
	w.Label(w.Person, number, "agent")
	w.Comment(w.Person, number, "Still broken.")
	require.Equal(t, `[{"number":2},{"number":1,"pull":"`+w.page("/pull/1")+`"}]`, w.get("/issues?labels=agent").Get(`#.{number,"pull":pull_request.html_url}`).Raw)
	require.Equal(t, "Still broken.", w.get("/issues/2/comments").Get("0.body").Str)

	w.ask(200, "PATCH", "/issues/2", object{"state": "closed"})
	require.Equal(t, "completed", w.Issue(number).Reason)
	require.Equal(t, "closed", w.get("/issues/2").Get("state").Str)
	require.Equal(t, `[["labeled","bot"],["unlabeled","bot"],["labeled","person"],["closed","bot"]]`, w.get("/issues/2/events").Get("#.[event,actor.login]").Raw)
}
