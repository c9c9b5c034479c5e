package telegram_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server/servertest"
)

// build submits files as a task's work, at a cost.
func (w *world) build(work *gittest.Dir, key string, files map[string]string) {
	run := w.Take(w.coder, key)
	work.Start(run.Git.Start)
	head := work.Commit(files)
	work.Push(run.Git.Branch)
	servertest.Do(w.t, w.coder, api.RunAppend, api.RunAppendInput{RunWrite: api.RunWrite{Run: run.ID}, Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: new(1.25)}})
	servertest.Do(w.t, w.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run.ID}, Result: "Done", Branch: run.Git.Branch, Head: head})
}

func (w *world) withRepository(policy api.PolicyPatch) *gittest.Dir {
	_, work := gittest.Seeded(w.t)
	servertest.Do(w.t, w.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB",
		ProjectFields: api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: work.URL}), Policy: api.Set(policy)}})
	return work
}

func TestAFeaturesReviewSaysWhatIsNeededToJudgeIt(t *testing.T) {
	w, _ := linkedWorld(t, false)
	work := w.withRepository(api.PolicyPatch{Checks: api.Set([]string{"test"})})
	checker := w.Member("checker", api.KindAgent, api.MemberFields{Runner: api.Set(true), Commands: api.Set([]string{"test"})})
	feature := w.Todo("WEB", "Search", api.TaskFields{Feature: api.Set(true), Description: api.Set("Find any order.")}).Key
	w.build(work, w.Todo("WEB", "The index", api.TaskFields{Parent: api.Set(feature)}).Key, map[string]string{"a.go": "1\n", "index.go": "1\n2\n"})
	for range 2 { // the part, and then the whole
		run := servertest.Do(t, checker, api.TaskTake, api.TaskTakeInput{Kinds: []api.RunKind{api.RunCheck}, WaitSeconds: 50}).Run
		servertest.Do(t, checker, api.CheckReport, api.CheckReportInput{RunWrite: api.RunWrite{Run: run.ID}, State: api.CheckPass})
	}

	review := w.tg.Await("Review the feature")
	for _, want := range []string{"WEB-1 · Search\nFind any order.", "WEB-2: The index", "2 files changed, +3 −0\nindex.go +2 −0\na.go +1 −0", "Checks: ✅ test", "Cost: $1.25"} {
		require.Contains(t, review.Text, want)
	}
	require.True(t, slices.ContainsFunc(review.Entities, func(e models.MessageEntity) bool { return strings.HasSuffix(e.URL, "/tasks/WEB-1/review") }))
	require.Equal(t, "Approved.", w.tg.Press(owner, review, "Approve"))
}

func TestARevertNeedsAManagersPressOnWhatWasShown(t *testing.T) {
	w, _ := linkedWorld(t, false)
	work := w.withRepository(api.PolicyPatch{})
	worker := w.colleague("anna", 3, api.LevelWorker)
	key := w.Todo("WEB", "Login", api.TaskFields{}).Key
	merge := func(file string) {
		w.build(work, key, map[string]string{file: "1\n"})
		w.Judge(key, api.Approve)
		w.WaitStatus(key, api.StatusDone)
	}
	command := func(from models.User, text string) telegramtest.Post {
		t.Helper()
		sent := w.write(from, text)
		w.tg.AwaitConfirmed()
		posts := w.tg.Posts()
		return posts[slices.IndexFunc(posts, func(post telegramtest.Post) bool { return post.RepliesTo == sent.ID })]
	}
	require.Contains(t, command(owner, "/revert WEB-1").Text, "merged")
	merge("first")
	require.Contains(t, command(owner, "/revert").Text, "Write /revert with")
	require.Contains(t, command(owner, "/revert WEB-1 "+strings.Repeat("я", 181)).Text, "up to 180")
	require.Contains(t, command(owner, "/revert WEB-9").Text, "no task WEB-9")
	require.Contains(t, command(worker, "/revert WEB-1").Text, "manager's rights")

	outdated := command(owner, "/revert web-1 "+strings.Repeat("я", 180))
	declined := command(owner, "/revert WEB-1")
	require.Contains(t, w.tg.Press(owner, declined, "Keep"), "keep it")
	require.Contains(t, w.tg.Press(owner, declined, "Revert"), "settled")
	servertest.Do(t, w.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: api.StatusTodo})
	merge("second")
	require.Contains(t, w.tg.Press(owner, outdated, "Revert"), "has changed")

	offer := command(owner, "/revert WEB-1 too slow")
	require.Contains(t, offer.Text, fmt.Sprintf("commit %.8s out of main", w.Task(key).MR.MergeCommit))
	require.Contains(t, w.tg.Press(guest, offer, "Revert"), "A guest can only talk")
	for _, label := range []string{"Revert", "Keep"} {
		require.Contains(t, w.tg.Press(worker, offer, label), "manager's rights")
	}
	require.Empty(t, w.Task(key).RevertedBy)

	require.Contains(t, w.tg.Press(owner, offer, "Revert"), "WEB-2")
	require.Contains(t, w.tg.Press(owner, offer, "Revert"), "settled")
	require.Nil(t, w.tg.Await("owner reverts it with WEB-2").ReplyMarkup)
	undoing := w.WaitStatus("WEB-2", api.StatusDone)
	require.Equal(t, []string{"owner", "too slow"}, []string{undoing.CreatedBy, *undoing.Description})
	require.Equal(t, "README\nfirst", work.Git("ls-tree", "--name-only", work.Start("main")))

	// The bridge itself, and a worker through it, are refused by the tracker too.
	bridge := w.Member("other", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	for _, identity := range []string{"", "telegram:2", "telegram:3"} {
		servertest.Refused(t, api.CodeForbidden, bridge, api.TaskRevert, api.TaskRevertInput{Write: api.Write{OnBehalfOf: identity}, Task: "WEB-2", Reason: "No"})
	}
}
