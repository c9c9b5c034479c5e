package runner_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func (tm *team) store(path, text string) {
	_, err := tm.Owner.Upload(tm.t.Context(), "WEB", path, strings.NewReader(text), client.UploadOptions{})
	require.NoError(tm.t, err)
}

func TestAPromptHasTheTasksSurroundings(t *testing.T) {
	tm := newTeam(t, humanReview)
	coder := tm.hire("coder", runner.Agent{Timeout: duration(45 * time.Minute)})
	tm.Member("lead", api.KindAgent, api.MemberFields{Level: api.LevelManager, Capabilities: api.Set([]string{"plan"})})
	servertest.Do(t, tm.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "lead", Profiles: api.Set([]string{"strong"})})
	tm.Member("outsider", api.KindAgent, api.MemberFields{Projects: api.Set([]string{})})
	servertest.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{MaxAttempts: api.Set(2)}})
	tm.store("docs/style.md", "Be brief.")
	tm.store("skills/release/SKILL.md", "---\r\nname: release\r\ndescription: Use when: you tag.\r\n---\r\nSign the tag.\r\n")
	tm.store("skills/release/tag.sh", "git tag")
	tm.store("skills/wide/SKILL.md", "\xff\xfe-\x00")
	servertest.Do(t, tm.Owner, api.TaskPlan, api.TaskPlanInput{Project: "WEB", Status: api.StatusTodo, Tasks: []api.PlannedTask{
		{Ref: "all", Title: "Export"}, {Ref: "a", Title: "Encode", TaskFields: api.TaskFields{Parent: api.Set("all")}},
		{Ref: "b", Title: "Download", TaskFields: api.TaskFields{Parent: api.Set("all"), DependsOn: api.Set([]string{"a"})}}}})
	about := tm.say(api.ChatSendInput{Project: "WEB", Text: "For web-1, use commas."})
	tm.say(api.ChatSendInput{Project: "WEB", Text: "Lunch at one, and WEB-20 after it."})
	tm.say(api.ChatSendInput{ReplyTo: about.Seq, Text: "And quote everything."})
	tm.start()

	turn := coder.next("- docs/style.md", "- skills/release/SKILL.md: Use when: you tag.\n", "- WEB-3 (todo, waits for this task): Download",
		"- lead (agent): plans and assigns work; capabilities: plan; profiles: strong; is offline", "review by 1 person", "after 45 minutes", "2 attempts left",
		"use commas", "quote everything")
	assert.NotRegexp(t, "Lunch|outsider|Sign the tag|tag.sh|skills/wide", turn.Prompt)
	assert.Contains(t, turn.call("file_read", args{"path": "skills/release/SKILL.md"}), "Sign the tag.")
	first := tm.live("WEB-2").ID
	tm.store("docs/new.md", "News.")
	turn.finish("task_release", args{"reason": "The compiler is missing."})

	turn = coder.next("A run of coder gave the task back", "> The compiler is missing.", "last attempt", "- docs/new.md")
	assert.NotRegexp(t, "docs/style.md|Skills|lead|use commas", turn.Prompt)
	tm.eventually("people are told of the broken skill", func() bool {
		return strings.Contains(describe(tm.transcript(first)), "skills/wide/SKILL.md is left out: it is not UTF-8")
	})
	turn.submit("Done.")
}

func TestSomethingNoticedInPassingDoesNotHoldUpTheTask(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Greet")
	tm.start()
	turn := coder.next("`separate: true`")
	assert.JSONEq(t, `{"key":"WEB-2","status":"backlog","title":"A typo"}`, turn.call("task_create", args{"title": "A typo", "separate": true}))
	turn.call("task_plan", args{"separate": true, "tasks": []args{{"ref": "a", "title": "Another"}}})
	turn.call("task_create", args{"title": "As the first release said it", "parent": nil})
	assert.Contains(t, turn.refused("task_create", args{"title": "Both", "separate": true, "parent": key}), "leave out `parent`")
	assert.Contains(t, turn.refused("task_create", args{"title": "Unclear", "separate": "yes"}), "true or false")
	turn.submit("Done.")
	tm.WaitStatus(key, api.StatusDone)
	for _, other := range []string{"WEB-2", "WEB-3", "WEB-4"} {
		assert.Equal(t, []any{"", api.StatusBacklog}, []any{tm.Task(other).Parent, tm.Task(other).Status})
	}

	key = tm.todo("Split")
	turn = coder.next("Split")
	assert.Contains(t, turn.call("task_create", args{"title": "A part", "separate": false}), `"parent":"`+key+`"`)
	turn.end()
}

func TestReworkAndAReturningReviewerReadOnlyWhatMatters(t *testing.T) {
	tm := newTeam(t, api.PolicyPatch{HumanApprovals: api.Set(0), AgentApprovals: api.Set(1), Checks: api.Set([]string{"test"})})
	servertest.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{MaxAttempts: api.Set(5)}})
	tm.commit("test.sh", `seq -f 'ok %g' 30000; grep -q good a.txt || { echo "FAIL: a.txt is bad, $KEY"; failed=1; }; seq -f 'ok %g' 30001 60000; exit ${failed:-0}`)
	tm.config.Commands = map[string]runner.Command{"test": {Run: []string{"sh", "test.sh"}, Env: map[string]string{"KEY": "a-passed-secret"}}}
	coder := tm.hire("coder", runner.Agent{}, api.MemberFields{Runner: api.Set(true)})
	reviewer := tm.hire("reviewer", runner.Agent{Role: "reviewer"})
	key := tm.todo("Greet")
	tm.start()
	turn := coder.next("the check test (it runs `sh test.sh`) and review by 1 agent")
	turn.write("a.txt", "bad\n")
	turn.submit("First.")

	const failure = "FAIL: a.txt is bad, [secret]"
	turn = coder.next("why the check fails")
	assert.Equal(t, 1, strings.Count(turn.Prompt, failure))
	assert.Less(t, len(turn.Prompt), 2000)
	assert.Equal(t, 1, strings.Count(turn.call("task_get", nil), failure))
	assert.Contains(t, tm.Task(key).Reviews[0].Comment, failure)
	id, log := regexp.MustCompile(`id: "(\w+)"`).FindStringSubmatch(turn.Prompt)[1], ""
	for piece := (api.FileText{}); log == "" || piece.NextOffset > 0; log += piece.Text {
		text := turn.call("file_read", args{"id": id, "offset": piece.NextOffset})
		piece = api.FileText{}
		require.NoError(t, json.Unmarshal([]byte(text), &piece))
	}
	assert.Equal(t, 60000, strings.Count(log, "ok "))
	assert.Equal(t, failure, turn.shell("grep FAIL .teamboard/attachments/check-output.log"))
	turn.write("a.txt", "good\n")
	turn.write("b.txt", "rude\n")
	turn.submit("Second.")

	turn = reviewer.next("+good", "+rude")
	assert.NotContains(t, turn.Prompt, failure)
	turn.finish("task_review", args{"verdict": "reject", "comment": "Be polite."})
	turn = coder.next("Be polite.")
	turn.write("b.txt", "polite\n")
	turn.submit("Third.")
	turn = reviewer.next("Be polite.", `"a.txt" added`, "The change since your verdict", "-rude", "+polite")
	assert.NotContains(t, turn.Prompt, "+good")
	turn.finish("task_review", args{"verdict": "approve"})
	tm.WaitStatus(key, api.StatusDone)
}

func TestAnArchitectKeepsItsSessionAcrossQuestions(t *testing.T) {
	tm := newTeam(t, unreviewed)
	architect := tm.hire("architect", runner.Agent{Role: "architect"}, api.MemberFields{Level: api.LevelManager})
	coder := tm.hire("coder", runner.Agent{})
	tm.commit("export.go", "package web\n")
	tm.say(api.ChatSendInput{Project: "WEB", Text: "@architect add an export"})
	stop := tm.start()

	first := architect.next("add an export")
	assert.Equal(t, "Write export.go\nWrite README.md", first.shell("git log --format=%s | head -5"))
	assert.NotEmpty(t, first.try(move{Verb: "shell", Text: "git tag mine"}).Err)
	first.finish("ask_create", args{"text": "Which format?"})
	ask := tm.asked("Which format?")
	first.dies()
	stop()
	tm.start()
	tm.answer(ask, "CSV")

	turn := architect.next("CSV")
	assert.Equal(t, []any{true, first.Dir}, []any{turn.Resumed, turn.Dir})
	assert.NotContains(t, turn.Prompt, "You are the architect")
	turn.say("With a header?")
	turn.end()
	tm.eventually("the run that asked ends", func() bool { return len(tm.Events(api.EventRunEnded)) == 2 })
	tm.say(api.ChatSendInput{ReplyTo: tm.heard("With a header?").Seq, Text: "@architect by all means"})
	turn = architect.next("by all means")
	assert.True(t, turn.Resumed)
	turn.call("task_create", args{"title": "Export", "status": "todo"})
	turn.say("Planned.")
	turn.end()
	tm.heard("Planned.")
	coder.next("add an export", "CSV", "With a header?", "by all means").submit("Done.")

	tm.say(api.ChatSendInput{Project: "WEB", Text: "@architect something else"})
	turn = architect.next("something else", "You are the architect")
	assert.False(t, turn.Resumed)
	turn.end()
}
