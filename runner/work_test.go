package runner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestApprovedWorkMerges(t *testing.T) {
	tm := newTeam(t, humanReview)
	coder := tm.hire("coder", runner.Agent{Capabilities: []string{"go"}})
	tm.config.Projects = map[string]runner.Project{"web": {Setup: []string{"sh", "-c", "echo ready >> .git/prepared"}}}
	key := tm.Todo("WEB", "Greet", api.TaskFields{Description: api.Set("Say hello."), Acceptance: api.Set("It says hello."),
		Capabilities: api.Set([]string{"go"})}).Key
	tm.say(api.ChatSendInput{Project: "WEB", Text: "We ship " + key + " on Friday."})
	tm.say(api.ChatSendInput{Task: key, Text: "Use English."})
	tm.start()

	turn := coder.next("You are a coder", "Keep it simple.", "Say hello.", "It says hello.", "on Friday.", "Use English.", "README.md")
	run := tm.live(key)
	tools := turn.do(move{Verb: "tools"})
	assert.Contains(t, tools, "task_submit")
	for _, absent := range []string{"task_take", "task_review", "check_report", "task_move"} {
		assert.NotContains(t, tools, absent)
	}
	assert.Equal(t, "ready", turn.shell("cat .git/prepared"))
	turn.write("hello.txt", "hello\n")
	turn.call("chat_send", args{"text": "Almost there."})
	turn.do(move{Verb: "spend"})
	turn.finish("task_submit", args{"result": "Added a greeting.", "branch": "main", "run": "another"})

	assert.Equal(t, key, tm.heard("Almost there.").Task)
	assert.Empty(t, tm.show("main", "hello.txt"))
	tm.judge(key, api.Approve, "")
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "hello\n", tm.show("main", "hello.txt"))
	assert.Equal(t, "coder WEB-1: Greet", git(t, tm.remote, "log", "-1", "--format=%an %s", "main", "--", "hello.txt"))
	tm.eventually("the checkout goes", func() bool { return len(tm.checkouts()) == 0 })
	tm.eventually("the usage arrives", func() bool { return tm.live(key).Usage.InputTokens == 100 })
	assert.InDelta(t, 1.5, *tm.live(key).Usage.CostUSD, 0.001)
	assert.Contains(t, describe(tm.transcript(run.ID)), "Write hello.txt")
}

func TestPersonsTokenIsRefused(t *testing.T) {
	tm := newTeam(t, humanReview)
	tm.config.Agents["me"] = runner.Agent{Token: servertest.OwnerToken, Command: []string{"sh"}}
	require.ErrorContains(t, runner.Run(t.Context(), tm.config), "belongs to owner, who is a human")
	tm.config.Agents["me"] = runner.Agent{Token: "not-a-token", Command: []string{"sh"}}
	assert.Equal(t, api.CodeUnauthenticated, api.CodeOf(runner.Run(t.Context(), tm.config)))
	tm.config.Agents["me"] = runner.Agent{Token: "not-a-token", Command: []string{"no-such-agent"}}
	require.ErrorContains(t, runner.Run(t.Context(), tm.config), "no-such-agent")
}

func TestRejectionAndQuestionResumeTheSession(t *testing.T) {
	tm := newTeam(t, api.PolicyPatch{HumanApprovals: api.Set(0), AgentApprovals: api.Set(1)})
	coder, reviewer := tm.hire("coder", runner.Agent{}), tm.hire("reviewer", runner.Agent{Role: "reviewer"})
	key := tm.Todo("WEB", "Greet", api.TaskFields{Acceptance: api.Set("It is polite.")}).Key
	tm.start()

	first := coder.next("Do " + key)
	first.write("hello.txt", "hey\n")
	first.finish("ask_create", args{"text": "Which language?", "options": []string{"English", "Russian"}})
	tm.answer(tm.asked("Which language?"), "English, please")

	turn := coder.next("You are continuing", "English, please")
	assert.True(t, turn.Resumed)
	assert.Equal(t, first.Dir, turn.Dir)
	assert.Equal(t, "?? hello.txt", turn.shell("git status --short"))
	turn.submit("Greeted.")

	review := reviewer.next("You are a reviewer", "It is polite.", "+hey", "Greeted.")
	assert.Equal(t, tm.Task(key).MR.Head, review.shell("git rev-parse HEAD"))
	assert.NotContains(t, review.do(move{Verb: "tools"}), "task_submit")
	review.finish("task_review", args{"verdict": "reject", "comment": "Too casual.", "lines": []args{{"path": "hello.txt", "line": 1, "text": "Say hello."}}})

	turn = coder.next("was rejected", "Too casual.", "hello.txt:1", "Say hello.")
	assert.Equal(t, 3, turn.Number)
	turn.write("hello.txt", "hello\n")
	turn.submit("More polite.")

	review = reviewer.next("+hello")
	assert.False(t, review.Resumed)
	review.finish("task_review", args{"verdict": "approve"})
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "hello\n", tm.show("main", "hello.txt"))
	assert.NotContains(t, git(t, tm.remote, "log", "--format=%s", "main"), "unfinished")
}

func TestConflictIsResolvedByItsAuthor(t *testing.T) {
	tm := newTeam(t, humanReview)
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Rename")
	tm.start()
	turn := coder.next()
	turn.write("README.md", "# Site\n")
	turn.submit("Renamed.")
	tm.WaitStatus(key, api.StatusInReview)
	tm.commit("README.md", "# Web 2\n")
	tm.judge(key, api.Approve, "")

	turn = coder.next("conflicts with main in: README.md")
	assert.Contains(t, turn.shell("cat README.md"), "<<<<<<<")
	assert.Contains(t, turn.refused("task_submit", args{"result": "Done."}), "conflict markers in README.md")
	turn.write("README.md", "# Site 2\n")
	turn.submit("Resolved.")
	tm.judge(key, api.Approve, "")
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "# Site 2\n", tm.show("main", "README.md"))
}

func TestStoryRunsEndToEnd(t *testing.T) {
	tm := newTeam(t, unreviewed)
	manager := api.MemberFields{Level: api.LevelManager}
	architect, coder := tm.hire("architect", runner.Agent{Role: "architect"}, manager), tm.hire("coder", runner.Agent{})
	story := servertest.Do(t, tm.Owner, api.TemplateStart, api.TemplateStartInput{Template: "story", Project: "WEB", Title: "Export",
		Params: map[string]string{"architect": "architect"}})
	stop := tm.start()
	architect.next("Specify: Export").submit("It writes CSV.")
	architect.next("Design: Export", "It writes CSV.").submit("One new file.")
	turn := architect.next("Break down and apply: Export", "One new file.")
	plan := servertest.Do(t, tm.Owner, api.TaskList, api.TaskListInput{TaskFilter: api.TaskFilter{Q: "Break down"}}).Items[0].Key
	turn.call("task_plan", args{"tasks": []args{{"ref": "a", "title": "Write the exporter"}}})
	assert.Contains(t, turn.refused("task_update", args{"gated": false}), "forbidden")
	turn.submit("One step.")

	tm.WaitStatus(plan, api.StatusInReview)
	stop()
	tm.Restart()
	tm.start()
	child := tm.Task(plan).Children[0]
	assert.Equal(t, api.StatusBacklog, child.Status)
	assert.Empty(t, coder.turns)
	tm.judge(plan, api.Approve, "")

	turn = coder.next("Do "+child.Key, "Write the exporter", "One step.", "It writes CSV.")
	turn.write("export.txt", "a;b\n")
	turn.submit("Written.")
	turn = architect.next("Verify: Export")
	turn.call("task_create", args{"title": "Use commas"})
	turn.submit("The separator is wrong.")
	turn = coder.next("Use commas")
	turn.write("export.txt", "a,b\n")
	turn.submit("Commas now.")
	turn = architect.next("have closed", "Commas now.")
	assert.True(t, turn.Resumed)
	turn.submit("All criteria hold.")
	tm.WaitStatus(story.Key, api.StatusDone)
	assert.Equal(t, "a,b\n", tm.show("main", "export.txt"))
}

func TestThirtyTasksLeaveNoCheckout(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{Slots: 3})
	var keys []string
	for range 30 {
		keys = append(keys, tm.todo("Look"))
	}
	tm.start()
	for i, key := range keys {
		turn := coder.next()
		if i%5 == 0 {
			turn.write(key, "seen")
		}
		turn.submit("Looked.")
	}
	for _, key := range keys {
		tm.WaitStatus(key, api.StatusDone)
	}
	tm.eventually("every checkout goes", func() bool { return len(tm.checkouts()) == 0 })
	assert.Len(t, strings.Fields(git(t, tm.remote, "ls-tree", "--name-only", "main")), 7)
}

func describe(entries []api.Entry) string {
	var text strings.Builder
	for _, entry := range entries {
		text.WriteString(entry.Text + entry.Input + entry.Output)
	}
	return text.String()
}
