//go:build e2e

package e2e

import (
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/servertest"
)

// finish drives to its end all the work that fill left.
func (s *stage) finish() {
	s.checkRulesHold()
	s.endLiveRuns()
	s.settleAsks()
	s.resumeReturnedWork()
	s.pause("HELD", false)
	do(s, "owner", api.ProjectUpdate, api.ProjectUpdateInput{Project: "SPENT", ProjectFields: api.ProjectFields{DailyBudget: budget(10, 5)}})
	do(s, "owner", api.MemberUpdate, api.MemberUpdateInput{Member: "thrifty", MemberFields: api.MemberFields{DailyBudget: budget(500, 1)}})
	do(s, "owner", api.TaskUpdate, api.TaskUpdateInput{Task: s.keys["next year"], TaskFields: api.TaskFields{NotBefore: api.Clear[time.Time]()}})
	s.move(repeatable.Title, api.StatusTodo)
	s.todo("WEB", "made after the upgrade", api.TaskFields{DependsOn: api.Set([]string{s.keys["epic"]})})

	var open []api.Task
	defer func() {
		for _, task := range open {
			s.t.Logf("%s %q is %s, and waits for %v", task.Key, task.Title, task.Status, task.WaitingFor)
		}
	}()
	s.server.until("the end of all work", func() bool {
		s.playRound()
		open = slices.DeleteFunc(s.tasks(), func(task api.Task) bool { return task.Status.Closed() })
		return len(open) == 0
	})
	s.checkResults()
}

// checkRulesHold tries what only stored state forbids or allows, and no answer shows.
func (s *stage) checkRulesHold() {
	t := s.t
	assert.Equal(t, s.keys[repeatable.Title], do(s, "owner", api.TaskCreate, repeatable).Key, "a repeated write is answered, not done again")
	servertest.Refused(t, api.CodeForbidden, s.as("planner"), api.TaskUpdate,
		api.TaskUpdateInput{Task: s.keys["decide"], TaskFields: api.TaskFields{DependsOn: api.Set([]string{})}})
	servertest.Refused(t, api.CodeLeaseLost, s.as("coder"), api.TaskSubmit, api.TaskSubmitInput{RunWrite: within(s.runs["agent asks"]), Result: "Late."})
	// The grandchild inherits its epic's dependency on the groundwork, so this would close a circle.
	servertest.Refused(t, api.CodeConflict, s.as("owner"), api.TaskUpdate,
		api.TaskUpdateInput{Task: s.keys["groundwork"], TaskFields: api.TaskFields{DependsOn: api.Set([]string{s.keys["grandchild"]})}})
	for member, project := range map[string]string{"thrifty": "OPS", "coder": "SPENT"} {
		taken, _ := api.TaskTake.Call(t.Context(), s.as(member), api.TaskTakeInput{Project: project}) // a refusal will do too
		assert.Nil(t, taken.Run, "the budget of %s in %s is used up", member, project)
	}
	assert.Equal(t, 1, do(s, "owner", api.BoardDigest, api.BoardDigestInput{Project: "SPENT"}).Stuck.Count, "a budget holds one task")
	assert.Equal(t, 1, do(s, "owner", api.InboxList, api.InboxListInput{Project: "HELD"}).Count, "a pause holds one merge")
	hits := do(s, "owner", api.BoardSearch, api.BoardSearchInput{Q: "groundwork"}).Items
	assert.True(t, slices.ContainsFunc(hits, func(hit api.Hit) bool { return hit.Task == s.keys["groundwork"] }), "search finds an old task")
}

func (s *stage) endLiveRuns() {
	written := s.runs["being written"]
	assert.Empty(s.t, do(s, "coder", api.RunHeartbeat, api.RunHeartbeatInput{Runs: []string{written.ID, s.runs["being split"].ID}}).Lost)
	s.spend(written, 2, 0.05)
	assert.Len(s.t, do(s, "owner", api.RunTranscript, api.RunTranscriptInput{Run: written.ID}).Items, 4)
	s.submitFile(written, fileOf("being written"), "being written")
	s.submit(s.runs["being split"], "")
	s.pass(s.runs["being checked"])
	s.approveIn(s.runs["being reviewed"])

	mail := do(s, "sleeper", api.ChatTake, api.ChatTakeInput{})
	require.Len(s.t, mail.Messages, 1)
	assert.Equal(s.t, undelivered, mail.Messages[0].Data.Text)
	do(s, "sleeper", api.RunEnd, api.RunEndInput{RunWrite: within(*mail.Run), EndReason: api.EndCompleted})
}

// settleAsks answers some Asks, and takes the cause of the others away.
func (s *stage) settleAsks() {
	s.answer("agent asks", "", "comma")
	s.answer("lost its dependency", "dependency_cancelled", "continue")
	s.answer("out of attempts", "attempts", "retry")
	do(s, "coder", api.MemberUpdate, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{Capabilities: api.Set([]string{"go", "rust"})}})
	do(s, "checker", api.MemberUpdate, api.MemberUpdateInput{Member: "checker", MemberFields: api.MemberFields{Commands: api.Set([]string{"test", "deploy", "lint"})}})
	s.member("colleague", api.KindHuman, api.MemberFields{})
	s.approve("colleague", "needs two people")
	s.server.until("the end of every Ask", func() bool {
		return len(do(s, "owner", api.AskList, api.AskListInput{State: api.AskOpen}).Items) == 0
	})
}

// resumeReturnedWork checks that new runs learn what earlier ones left.
func (s *stage) resumeReturnedWork() {
	conflicted := s.take("coder", "conflicts", api.RunWork)
	assert.Equal(s.t, []string{"shared.txt"}, conflicted.Git.Conflicts)
	s.submitFile(conflicted, "shared.txt", "both")

	answered := s.take("coder", "agent asks", api.RunWork)
	assert.Equal(s.t, []string{s.runs["agent asks"].Git.Branch}, answered.Git.Earlier)
	s.submitFile(answered, fileOf("agent asks"), "agent asks")
}

// playRound lets each agent do all that the queue offers it, and the owner approve all that waits.
func (s *stage) playRound() {
	for _, turn := range []struct {
		member string
		kinds  []api.RunKind
	}{
		{"coder", nil}, {"planner", nil}, {"thrifty", nil},
		{"checker", []api.RunKind{api.RunWork, api.RunCheck}}, {"reviewer", []api.RunKind{api.RunReview}},
	} {
		for {
			taken := do(s, turn.member, api.TaskTake, api.TaskTakeInput{Kinds: turn.kinds})
			if taken.Run == nil {
				break
			}
			s.play(*taken.Task, *taken.Run)
		}
	}
	for _, item := range do(s, "owner", api.InboxList, api.InboxListInput{Page: wholePage}).Items {
		if item.Kind == api.InboxReview || item.Kind == api.InboxPlan {
			s.approve("owner", item.Task.Title)
		}
	}
}

func (s *stage) play(task api.Task, run api.Run) {
	switch {
	case run.Kind == api.RunCheck:
		s.pass(run)
	case run.Kind == api.RunReview:
		s.approveIn(run)
	case run.Git != nil:
		s.submitFile(run, fileOf(task.Title), task.Title)
	case task.Title == "decide":
		s.submit(run, "ship")
	default:
		s.submit(run, "")
	}
}

func (s *stage) checkResults() {
	t := s.t
	var cancelled, skipped []string
	for _, task := range s.tasks() {
		if task.Status == api.StatusCancelled {
			cancelled = append(cancelled, task.Title)
		}
		if task.Outcome == "skipped" {
			skipped = append(skipped, task.Title)
		}
	}
	assert.ElementsMatch(t, []string{"abandoned", "cancelled"}, cancelled)
	assert.ElementsMatch(t, []string{"repair", "apologize"}, skipped)

	web, held := gittest.Work(t, s.repo("WEB")), gittest.Work(t, s.repo("HELD"))
	web.Start("main")
	held.Start("main")
	for _, title := range []string{"awaits a person", "being checked", "being reviewed", "being written", "agent asks", "made after the upgrade"} {
		assert.Equal(t, title, web.Read(fileOf(title)))
		assert.Equal(t, api.MRMerged, s.task(title).MR.State, title)
	}
	assert.Equal(t, "both", web.Read("shared.txt"))
	assert.NoFileExists(t, web.Path+"/"+fileOf("abandoned"))
	assert.Equal(t, "held by a pause", held.Read(fileOf("held by a pause")))
	assert.Equal(t, "The new guide.", do(s, "owner", api.FileRead, api.FileReadInput{Project: "OPS", Path: "guide.md"}).Text)

	assert.Len(t, s.task("awaits a person").Reviews, 3, "the rejection, the agent's approval from before the upgrade, and the owner's")
	assert.Len(t, s.task("held by a pause").Reviews, 1, "what was accepted needs no second approval")
	assert.Equal(t, "checker", s.task("command").LastHolder)
	assert.Empty(t, s.task("grandchild").Reviews, "it inherits its epic's policy")
	started := do(s, "owner", api.RunList, api.RunListInput{Task: s.keys["grandchild"]}).Items[0].StartedAt
	for _, title := range []string{"groundwork", "awaits a person"} {
		reviews := s.task(title).Reviews
		assert.True(t, started.After(reviews[len(reviews)-1].At), "the grandchild waited for %q, on which its epic depends", title)
	}
	assert.Empty(t, do(s, "owner", api.AskList, api.AskListInput{State: api.AskOpen}).Items)
	assert.Empty(t, do(s, "owner", api.RunList, api.RunListInput{State: api.RunLive}).Items)
}
