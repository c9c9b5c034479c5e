//go:build e2e

package e2e

import (
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
)

// fill leaves work in every state that an upgrade can find it in.
func (s *stage) fill() {
	s.fillTeam()
	s.fillMergeRequests()
	s.fillAsks()
	s.fillWorkflow()
	s.fillGraph()
	s.fillBudgets()
	do(s, "owner", api.ChatSend, api.ChatSendInput{Project: "OPS", Text: undelivered})
	do(s, "planner", api.ChatSend, api.ChatSendInput{Task: s.keys["epic"], Text: "@owner this is larger than it looks."})

	for title, code := range map[string]api.WaitCode{
		"awaits a person": api.WaitHumanReview, "held by a pause": api.WaitMerge, "conflicts": api.WaitReserved,
		"being checked": api.WaitCheck, "being reviewed": api.WaitAgentReview, "agent asks": api.WaitAsk,
		"roll out": api.WaitPlan, "announce": api.WaitDependency, "grandchild": api.WaitDependency, "epic": api.WaitChildren,
		"document": api.WaitHumanReview, "over the project's budget": api.WaitBudget, "next year": api.WaitNotBefore,
		"over the member's budget": api.WaitBudget,
	} {
		s.server.until(title+" waiting for "+string(code), func() bool { return waitsFor(s.task(title).Task, code) })
	}
}

const undelivered = "@sleeper what is left for Friday?"

func budget(runs int, cost float64) api.Patch[api.BudgetPatch] {
	return api.Set(api.BudgetPatch{Runs: api.Set(runs), CostUSD: api.Set(cost)})
}

func (s *stage) fillTeam() {
	for name, fields := range map[string]api.MemberFields{
		"coder":    {DailyBudget: budget(500, 19.99), Capabilities: api.Set([]string{"go"})},
		"checker":  {Runner: api.Set(true), Commands: api.Set([]string{"test", "deploy"})},
		"planner":  {Level: api.LevelManager},
		"thrifty":  {DailyBudget: budget(500, 0.3)},
		"sleeper":  {},
		"reviewer": {},
	} {
		s.member(name, api.KindAgent, fields)
	}
	for key, fields := range map[string]api.ProjectFields{
		"WEB": {Repo: s.newRepo("WEB"), DailyBudget: budget(1000, 100.25), Instructions: api.Set("Keep it short."),
			Policy: api.Set(api.PolicyPatch{Checks: api.Set([]string{"test"}), AgentApprovals: api.Set(1)})},
		"HELD":  {Repo: s.newRepo("HELD"), Policy: api.Set(api.PolicyPatch{Merge: api.Set(api.MergeSquash)})},
		"OPS":   {MaxAttempts: api.Set(2)},
		"SPENT": {DailyBudget: budget(1, 5)},
	} {
		do(s, "owner", api.ProjectCreate, api.ProjectCreateInput{Key: key, Name: "Project " + key, ProjectFields: fields})
	}
	do(s, "owner", api.MemberUpdate, api.MemberUpdateInput{Member: "sleeper", MemberFields: api.MemberFields{Projects: api.Set([]string{"OPS"})}})
}

func (s *stage) newRepo(project string) api.Patch[api.RepoPatch] {
	seeded, _ := gittest.Seeded(s.t)
	seeded.Git("clone", "--bare", ".", s.repo(project))
	return api.Set(api.RepoPatch{URL: s.repo(project)})
}

func (s *stage) fillMergeRequests() {
	propose := func(project, title, file string) {
		s.todo(project, title, api.TaskFields{Description: api.Set("Write " + file + "."), Acceptance: api.Set("The file exists.")})
		run := s.take("coder", title, api.RunWork)
		s.spend(run, 0, 0.1)
		s.submitFile(run, file, title)
	}
	passMachines := func(title string) {
		s.pass(s.take("checker", title, api.RunCheck))
		s.approveIn(s.take("reviewer", title, api.RunReview))
	}

	propose("WEB", "merged", "shared.txt")
	propose("WEB", "conflicts", "shared.txt")
	passMachines("merged")
	passMachines("conflicts")
	s.approve("owner", "merged")
	s.awaitStatus("merged", api.StatusDone)
	s.approve("owner", "conflicts")
	s.awaitStatus("conflicts", api.StatusRejected)

	propose("WEB", "awaits a person", "first-try.txt")
	do(s, "owner", api.TaskReview, api.TaskReviewInput{
		Task: s.keys["awaits a person"], Revision: s.task("awaits a person").Revision, Verdict: api.Reject,
		Comment: "A file is missing.", Lines: []api.LineComment{{Path: "first-try.txt", Line: 1, Text: "Say more."}}})
	s.submitFile(s.take("coder", "awaits a person", api.RunWork), fileOf("awaits a person"), "awaits a person")
	passMachines("awaits a person")

	propose("WEB", "being checked", fileOf("being checked"))
	s.runs["being checked"] = s.take("checker", "being checked", api.RunCheck)
	propose("WEB", "being reviewed", fileOf("being reviewed"))
	s.pass(s.take("checker", "being reviewed", api.RunCheck))
	s.runs["being reviewed"] = s.take("reviewer", "being reviewed", api.RunReview)
	propose("WEB", "abandoned", fileOf("abandoned"))
	s.move("abandoned", api.StatusCancelled)

	s.todo("WEB", "being written", api.TaskFields{Capabilities: api.Set([]string{"go"}), Priority: api.Set(1)})
	s.runs["being written"] = s.take("coder", "being written", api.RunWork)
	s.spend(s.runs["being written"], 0, 0.012345)

	propose("HELD", "held by a pause", fileOf("held by a pause"))
	s.pause("HELD", true)
	s.approve("owner", "held by a pause")
}

func (s *stage) pause(project string, paused bool) {
	do(s, "owner", api.ProjectUpdate, api.ProjectUpdateInput{Project: project, ProjectFields: api.ProjectFields{Paused: api.Set(paused)}})
}

func (s *stage) fillAsks() {
	s.todo("WEB", "agent asks", api.TaskFields{})
	s.runs["agent asks"] = s.take("coder", "agent asks", api.RunWork)
	s.push(s.runs["agent asks"], "half.txt", "half")
	do(s, "coder", api.AskCreate, api.AskCreateInput{RunWrite: within(s.runs["agent asks"]), Text: "Which separator?", Options: []string{"comma", "tab"}})

	s.todo("OPS", "cancelled", api.TaskFields{})
	for _, title := range []string{"lost its dependency", "went on without it"} {
		s.todo("OPS", title, api.TaskFields{DependsOn: api.Set([]string{s.keys["cancelled"]})})
	}
	s.move("cancelled", api.StatusCancelled)
	s.openAsk("lost its dependency", "dependency_cancelled")
	s.answer("went on without it", "dependency_cancelled", "continue")

	s.todo("OPS", "needs rust", api.TaskFields{Capabilities: api.Set([]string{"rust"})})
	s.openAsk("needs rust", "no_capability")

	for _, title := range []string{"out of attempts", "given more attempts"} {
		s.todo("OPS", title, api.TaskFields{})
		for range 2 {
			do(s, "coder", api.TaskRelease, api.TaskReleaseInput{RunWrite: within(s.take("coder", title, api.RunWork)), Reason: "It is too hard."})
		}
		s.openAsk(title, "attempts")
	}
	s.answer("given more attempts", "attempts", "retry")

	for title, policy := range map[string]api.PolicyPatch{
		"needs lint": {Checks: api.Set([]string{"lint"})}, "needs two people": {HumanApprovals: api.Set(2)},
	} {
		s.todo("OPS", title, api.TaskFields{Policy: api.Set(policy)})
		s.submit(s.take("coder", title, api.RunWork), "")
	}
	s.openAsk("needs lint", "no_check")
	s.openAsk("needs two people", "no_reviewer")
}

const releaseTemplate = `
description: Decide on a release, plan it and announce it.
steps:
  - {id: probe, title: probe, advice: true}
  - {id: repair, title: repair, when: {step: probe, outcome: broken}}
  - {id: plan, title: plan, needs: [probe], gated: true}
  - {id: decide, title: decide, needs: [plan], advice: true}
  - {id: announce, title: announce, when: {step: decide, outcome: ship}}
  - {id: apologize, title: apologize, when: {step: decide, outcome: hold}}
`

func (s *stage) fillWorkflow() {
	do(s, "owner", api.TemplatePut, api.TemplatePutInput{Name: "release", Source: releaseTemplate})
	do(s, "owner", api.TemplateStart, api.TemplateStartInput{Template: "release", Project: "OPS", Title: "workflow"})
	s.tasks()
	s.submit(s.take("planner", "probe", api.RunWork), "sound")
	plan := s.take("planner", "plan", api.RunWork)
	s.split(plan, "roll out", "watch the roll-out")
	s.submit(plan, "")
}

// split gives a run's task two children, of which the second depends on the first.
func (s *stage) split(run api.Run, first, second string) {
	do(s, run.Member, api.TaskPlan, api.TaskPlanInput{Write: api.Write{Run: run.ID}, Project: run.Project, Parent: run.Task, Tasks: []api.PlannedTask{
		{Ref: "first", Title: first}, {Ref: "second", Title: second, TaskFields: api.TaskFields{DependsOn: api.Set([]string{"first"})}}}})
	s.tasks()
}

// repeatable is a write that is sent again after the upgrade.
var repeatable = api.TaskCreateInput{Write: api.Write{IdempotencyKey: "once"}, Project: "OPS", Title: "in the backlog"}

func (s *stage) fillGraph() {
	s.todo("OPS", "groundwork", api.TaskFields{Labels: api.Set([]string{"infra", "срочно"}), Assignee: api.Set("planner")})
	s.todo("OPS", "epic", api.TaskFields{
		DependsOn: api.Set([]string{s.keys["groundwork"], s.keys["awaits a person"], s.keys["merged"]}), Acceptance: api.Set("All of it works."),
		Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})})
	s.todo("OPS", "child", api.TaskFields{Parent: api.Set(s.keys["epic"])})
	s.todo("OPS", "grandchild", api.TaskFields{Parent: api.Set(s.keys["child"])})

	s.todo("OPS", "being split", api.TaskFields{})
	s.runs["being split"] = s.take("coder", "being split", api.RunWork)
	s.split(s.runs["being split"], "first draft", "second draft")
	require.True(s.t, s.task("first draft").Draft)

	s.todo("OPS", "command", api.TaskFields{Command: api.Set(api.Command{Name: "deploy", Args: []string{"--to", "staging"}})})
	s.todo("OPS", "next year", api.TaskFields{NotBefore: api.Set(s.began.AddDate(1, 0, 0))})
	s.keys[repeatable.Title] = do(s, "owner", api.TaskCreate, repeatable).Key

	brief := do(s, "owner", api.FileWrite, api.FileWriteInput{Project: "OPS", Path: "guide.md", Text: "The old guide."})
	s.todo("OPS", "document", api.TaskFields{Attachments: api.Set([]string{brief.ID})})
	run := s.take("coder", "document", api.RunWork)
	do(s, "coder", api.FileWrite, api.FileWriteInput{Write: api.Write{Run: run.ID}, Project: "OPS", Path: "guide.md", Text: "The new guide.", Version: brief.Version})
	s.submit(run, "")
}

func (s *stage) fillBudgets() {
	s.todo("SPENT", "within the project's budget", api.TaskFields{})
	s.todo("SPENT", "over the project's budget", api.TaskFields{})
	s.submit(s.take("coder", "within the project's budget", api.RunWork), "")

	s.todo("OPS", "within the member's budget", api.TaskFields{})
	s.todo("OPS", "over the member's budget", api.TaskFields{Assignee: api.Set("thrifty")})
	run := s.take("thrifty", "within the member's budget", api.RunWork)
	s.submit(run, "")
	s.spend(run, 0, 0.35)
}
