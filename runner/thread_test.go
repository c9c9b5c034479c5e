package runner_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestAnAuthorAnswersInItsTasksSessionAndAtItsRevision(t *testing.T) {
	tm := newTeam(t, humanReview)
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Greet")
	tm.start()
	work := coder.next()
	work.write("hello.txt", "hey\n")
	work.submit("Greeted.")
	tm.WaitStatus(key, api.StatusInReview)
	ask := func(question, wantText string, wantTurn int) {
		t.Helper()
		sent := servertest.Do(t, tm.Owner, api.ChatSend, api.ChatSendInput{Task: key, Text: question})
		reply := coder.next(question)
		assert.Equal(t, []any{true, wantTurn, work.Dir}, []any{reply.Resumed, reply.Number, reply.Dir})
		assert.Equal(t, wantText, reply.shell("git show HEAD:hello.txt"))
		reply.finish("chat_send", args{"text": "Because.", "reply_to": sent.Seq})
	}
	ask("Why so casual?", "hey", 2)

	tm.judge(key, api.Reject, "Too casual.")
	rework := coder.next("was rejected", "Too casual.")
	assert.Equal(t, 3, rework.Number)
	rework.write("hello.txt", "hello\n")
	rework.submit("More polite.")
	tm.WaitStatus(key, api.StatusInReview)
	tm.judge(key, api.Approve, "")
	tm.WaitStatus(key, api.StatusDone)
	gone := func() bool {
		_, err := os.Stat(work.Dir)
		return os.IsNotExist(err)
	}
	require.Eventually(t, gone, servertest.Patience, servertest.Patience/1000)
	tm.commit("hello.txt", "somebody else's\n")
	ask("Why English?", "hello", 4)
}

func TestAPartsAuthorAnswersAtThatPartAfterItsFeatureWasSquashed(t *testing.T) {
	tm := newTeam(t, api.PolicyPatch{HumanApprovals: api.Set(0), Merge: api.Set(api.MergeSquash)})
	coder := tm.hire("coder", runner.Agent{})
	feature := tm.Todo("WEB", "Greet", api.TaskFields{Feature: api.Set(true)}).Key
	first := tm.Todo("WEB", "Draft", api.TaskFields{Parent: api.Set(feature)}).Key
	tm.Todo("WEB", "Polish", api.TaskFields{Parent: api.Set(feature), DependsOn: api.Set([]string{first})})
	tm.start()
	for _, text := range []string{"hey\n", "hello\n"} {
		work := coder.next()
		work.write("hello.txt", text)
		work.submit("Greeted.")
	}
	tm.WaitStatus(feature, api.StatusDone)

	sent := servertest.Do(t, tm.Owner, api.ChatSend, api.ChatSendInput{Task: first, Text: "Why so casual?"})
	reply := coder.next("Why so casual?")
	assert.Equal(t, []any{true, "hey"}, []any{reply.Resumed, reply.shell("git show HEAD:hello.txt")})
	reply.finish("chat_send", args{"text": "Because.", "reply_to": sent.Seq})
}
