package overview_test

import (
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

// scene is a board with the project WEB and the agent coder.
type scene struct {
	*st.Server
	t     *testing.T
	coder st.Member
}

func newScene(t *testing.T) scene {
	s := tb.New(t, tb.Reserving, tb.BackingOff, testclock.AtNoon)
	return scene{s, t, s.Agent("coder")}
}

func (s scene) todo(fields api.TaskFields) string { return s.Todo("WEB", "T", fields).Key }

func (s scene) parked(fields api.TaskFields) string {
	return st.Do(s.t, s.Owner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Parked", Status: api.StatusBacklog, TaskFields: fields}).Key
}

func (s scene) submitted(policy api.PolicyPatch) string {
	return s.Submit(s.coder, s.Take(s.coder, s.todo(api.TaskFields{Policy: api.Set(policy)}))).Key
}

func (s scene) ended(how api.EndReason) string {
	key := s.todo(api.TaskFields{})
	st.Do(s.t, s.coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(s.Take(s.coder, key)), EndReason: how})
	return key
}

// pushed submits a commit to a project that has just got a repository.
func (s scene) pushed(before func()) string {
	r := s.repository()
	run := s.Take(s.coder, s.todo(api.TaskFields{}))
	r.submit(run, "new.txt")
	before()
	return s.Judge(run.Task, api.Approve).Key
}

func (s scene) member(name string, fields api.MemberFields) {
	st.Do(s.t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: name, MemberFields: fields})
}

func (s scene) pauseBoard(paused bool) {
	st.Do(s.t, s.Owner, api.BoardUpdate, api.BoardUpdateInput{Paused: api.Set(paused)})
}

func (s scene) inbox() []api.InboxItem {
	return st.Do(s.t, s.Owner, api.InboxList, api.InboxListInput{}).Items
}

func (s scene) answer(words string) {
	st.Do(s.t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: words})
}

func runs(n int) api.Patch[api.BudgetPatch] { return api.Set(api.BudgetPatch{Runs: api.Set(n)}) }

var (
	forCoder    = api.TaskFields{Assignee: api.Set("coder")}
	gate        = api.TaskFields{Gated: api.Set(true)}
	needsCheck  = api.PolicyPatch{Checks: api.Set([]string{"test"})}
	needsAgent  = api.PolicyPatch{AgentApprovals: api.Set(1)}
	startsFirst = func(s scene) { tb.Move(s.t, s.Server, "WEB-1", api.StatusTodo) }
)

// waits has each way in which a task can wait. end is what a person does about it, and is nil for a wait that needs none.
var waits = map[string]struct {
	code  api.WaitCode
	begin func(scene) (key string)
	end   func(scene)
}{
	"a dependency":                {api.WaitDependency, func(s scene) string { return s.todo(tb.After(s.todo(api.TaskFields{}))) }, nil},
	"a dependency in the backlog": {api.WaitDependency, func(s scene) string { return s.todo(tb.After(s.parked(api.TaskFields{}))) }, startsFirst},
	"a parked parent's dependency in the backlog": {api.WaitDependency, func(s scene) string {
		return s.todo(tb.Under(s.parked(tb.After(s.parked(api.TaskFields{})))))
	}, startsFirst},
	"a dependency that is the person's to do": {api.WaitDependency, func(s scene) string {
		return s.todo(tb.After(s.todo(api.TaskFields{Assignee: api.Set("owner")})))
	}, func(s scene) {
		run := s.Take(s.Owner, "WEB-1")
		require.Len(s.t, s.inbox(), 1, "taking it is not doing it")
		s.Submit(s.Owner, run)
	}},
	"a dependency that needs the person's capability": {api.WaitDependency, func(s scene) string {
		s.member("owner", api.MemberFields{Capabilities: api.Set([]string{"sign"})})
		return s.todo(tb.After(s.todo(api.TaskFields{Capabilities: api.Set([]string{"sign"})})))
	}, func(s scene) { s.Agent("notary", "sign") }},
	"a dependency that is the draft of a parked task": {api.WaitDependency, func(s scene) string {
		run := s.Take(s.coder, s.todo(api.TaskFields{}))
		draft := st.Do(s.t, s.coder, api.TaskCreate, api.TaskCreateInput{Write: api.Write{Run: run.ID}, Project: "WEB", Title: "Draft", TaskFields: tb.Under(run.Task)})
		key := s.todo(tb.After(draft.Key))
		st.Do(s.t, s.coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(run), EndReason: api.EndReleased})
		require.Empty(s.t, s.inbox(), "an agent will take it")
		tb.Move(s.t, s.Server, run.Task, api.StatusBacklog)
		return key
	}, startsFirst},
	"a cancelled dependency": {api.WaitDependency, func(s scene) string {
		key := s.todo(tb.After(s.todo(api.TaskFields{})))
		tb.Move(s.t, s.Server, "WEB-1", api.StatusCancelled)
		s.answer("We shall see")
		return key
	}, func(s scene) { s.answer("continue") }},
	"children": {api.WaitChildren, func(s scene) string { s.todo(tb.Under(s.todo(api.TaskFields{}))); return "WEB-1" }, nil},
	"a child in the backlog": {api.WaitChildren, func(s scene) string { s.parked(tb.Under(s.todo(api.TaskFields{}))); return "WEB-1" },
		func(s scene) { tb.Move(s.t, s.Server, "WEB-2", api.StatusTodo) }},
	"a plan that is yet to be made": {api.WaitPlan, func(s scene) string { return s.todo(tb.Under(s.todo(gate))) }, nil},
	"a plan in the backlog":         {api.WaitPlan, func(s scene) string { return s.todo(tb.Under(s.parked(gate))) }, startsFirst},
	"a submitted plan": {api.WaitPlan, func(s scene) string {
		key := s.todo(tb.Under(s.todo(gate)))
		s.Submit(s.coder, s.Take(s.coder, "WEB-1"))
		return key
	}, func(s scene) { s.Judge("WEB-1", api.Approve) }},
	"a question": {api.WaitAsk, func(s scene) string {
		return st.Do(s.t, s.coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(s.Take(s.coder, s.todo(api.TaskFields{}))), Text: "Which?"}).Task
	}, func(s scene) { s.answer("Both") }},
	"a permission": {api.WaitAsk, func(s scene) string {
		run := s.Take(s.coder, s.todo(api.TaskFields{}))
		return st.Do(s.t, s.coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Kind: api.AskPermission, Text: "rm"}).Task
	}, func(s scene) { s.answer(api.Deny) }},
	"spent attempts": {api.WaitAsk, func(s scene) string {
		tb.Change(s.t, s.Server, api.ProjectFields{MaxAttempts: api.Set(1)})
		return s.ended(api.EndReleased)
	}, func(s scene) { s.answer("retry") }},
	"a date":     {api.WaitNotBefore, func(s scene) string { return s.todo(api.TaskFields{NotBefore: api.Set(time.Now().AddDate(1, 0, 0))}) }, nil},
	"a back-off": {api.WaitBackoff, func(s scene) string { return s.ended(api.EndFailed) }, nil},
	"a reservation": {api.WaitReserved, func(s scene) string {
		return s.Judge(s.submitted(api.PolicyPatch{HumanApprovals: api.Set(1)}), api.Reject).Key
	}, nil},
	"a paused board": {api.WaitPaused, func(s scene) string {
		s.pauseBoard(true)
		require.Empty(s.t, s.inbox(), "it holds nothing up yet")
		s.todo(forCoder)
		return s.todo(api.TaskFields{})
	}, func(s scene) { s.pauseBoard(false) }},
	"a paused project": {api.WaitPaused, func(s scene) string {
		tb.Change(s.t, s.Server, api.ProjectFields{Paused: api.Set(true)})
		return s.todo(api.TaskFields{})
	}, func(s scene) { tb.Change(s.t, s.Server, api.ProjectFields{Paused: api.Set(false)}) }},
	"a paused assignee": {api.WaitPaused, func(s scene) string {
		s.member("coder", api.MemberFields{Paused: api.Set(true)})
		return s.todo(forCoder)
	}, func(s scene) { s.member("coder", api.MemberFields{Paused: api.Set(false)}) }},
	"a broken login": {api.WaitPaused, func(s scene) string {
		key := s.todo(forCoder)
		st.Do(s.t, s.coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(s.Take(s.coder, key)), EndReason: api.EndFailed, Cause: api.CauseLogin})
		return key
	}, func(s scene) { s.answer("retry") }},
	"today's budget": {api.WaitBudget, func(s scene) string {
		s.submitted(api.PolicyPatch{})
		tb.Change(s.t, s.Server, api.ProjectFields{DailyBudget: runs(1)})
		return s.todo(api.TaskFields{})
	}, nil},
	"a budget of 0": {api.WaitBudget, func(s scene) string {
		s.member("coder", api.MemberFields{DailyBudget: runs(0)})
		return s.todo(forCoder)
	}, func(s scene) { s.member("coder", api.MemberFields{DailyBudget: runs(5)}) }},
	"a capability": {api.WaitCapability, func(s scene) string { return s.todo(api.TaskFields{Capabilities: api.Set([]string{"rust"})}) },
		func(s scene) { s.Agent("smith", "rust") }},
	"a capability for many tasks": {api.WaitCapability, func(s scene) string {
		s.todo(api.TaskFields{Capabilities: api.Set([]string{"rust"})})
		return s.todo(api.TaskFields{Capabilities: api.Set([]string{"rust"})})
	}, func(s scene) { s.answer("Cancel 2 tasks") }},
	"a check":                {api.WaitCheck, func(s scene) string { tb.Runner(s.Server, "ci", "test"); return s.submitted(needsCheck) }, nil},
	"a check with no runner": {api.WaitCheck, func(s scene) string { return s.submitted(needsCheck) }, func(s scene) { tb.Runner(s.Server, "ci", "test") }},
	"a check whose runner is paused": {api.WaitCheck, func(s scene) string {
		s.member(tb.Runner(s.Server, "ci", "test").Name, api.MemberFields{Paused: api.Set(true)})
		return s.submitted(needsCheck)
	}, func(s scene) { s.member("ci", api.MemberFields{Paused: api.Set(false)}) }},
	"an agent's review":         {api.WaitAgentReview, func(s scene) string { s.Agent("reviewer"); return s.submitted(needsAgent) }, nil},
	"a review with no reviewer": {api.WaitAgentReview, func(s scene) string { return s.submitted(needsAgent) }, func(s scene) { s.Agent("reviewer") }},
	"a review whose reviewer is paused": {api.WaitAgentReview, func(s scene) string {
		s.member(s.Agent("reviewer").Name, api.MemberFields{Paused: api.Set(true)})
		return s.submitted(needsAgent)
	}, func(s scene) { s.member("reviewer", api.MemberFields{Paused: api.Set(false)}) }},
	"a person's review": {api.WaitHumanReview, func(s scene) string { return s.submitted(api.PolicyPatch{HumanApprovals: api.Set(1)}) },
		func(s scene) { s.Judge("WEB-1", api.Approve) }},
	"a paused merge": {api.WaitMerge, func(s scene) string { return s.pushed(func() { s.pauseBoard(true) }) }, func(s scene) { s.pauseBoard(false) }},
}

func TestNoWaitIsSilent(t *testing.T) {
	for name, wait := range waits {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			key := wait.begin(s)
			reasons := s.Task(key).WaitingFor
			i := slices.IndexFunc(reasons, func(w api.Wait) bool { return w.Code == wait.code })
			require.GreaterOrEqual(t, i, 0, "%s waits for %v", key, reasons)
			require.NotEmpty(t, reasons[i].Text)
			if wait.end != nil {
				items := s.inbox()
				require.Len(t, slices.DeleteFunc(slices.Clone(items), func(item api.InboxItem) bool { return item.Kind == api.InboxAssigned }), 1)
				require.Equal(t, len(items), st.Do(t, s.Owner, api.BoardDigest, api.BoardDigestInput{}).NeedsYou.Count)
				wait.end(s)
			}
			require.Empty(t, s.inbox())
		})
	}
}

func TestEveryCodeOfAWaitHasACase(t *testing.T) {
	source, err := os.ReadFile("../../../api/task.go")
	require.NoError(t, err)
	// Only Gitea reports CI, so package merge tries that one.
	tried := []api.WaitCode{api.WaitCI}
	for _, wait := range waits {
		tried = append(tried, wait.code)
	}
	declared := regexp.MustCompile(`WaitCode = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	require.NotEmpty(t, declared)
	for _, code := range declared {
		require.Contains(t, tried, api.WaitCode(code[1]))
	}
}

func TestAHoldIsOnlyInTheInboxOfThoseWhoCanEndIt(t *testing.T) {
	s := newScene(t)
	s.todo(tb.After(s.parked(api.TaskFields{})))
	s.todo(forCoder)
	s.member("coder", api.MemberFields{DailyBudget: runs(0)})
	for level, items := range map[api.Level]int{api.LevelWorker: 0, api.LevelManager: 1, api.LevelOwner: 2} {
		person := s.Member("a-"+string(level), api.KindHuman, api.MemberFields{Level: level})
		require.Equal(t, items, st.Do(t, person, api.InboxList, api.InboxListInput{}).Count, level)
	}
}

func TestTheDigestReportsWhatABudgetHolds(t *testing.T) {
	for name, spend := range map[string]func(scene){
		"the project's":    func(s scene) { tb.Change(s.t, s.Server, api.ProjectFields{DailyBudget: runs(1)}) },
		"the only agent's": func(s scene) { s.member("coder", api.MemberFields{DailyBudget: runs(1)}) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			digest := func() api.Digest {
				return st.Do(t, s.Owner, api.BoardDigest, api.BoardDigestInput{Lang: api.LangRussian})
			}
			s.submitted(api.PolicyPatch{})
			assigned, forAnybody := s.todo(forCoder), s.todo(api.TaskFields{})
			require.Zero(t, digest().Stuck.Count)
			spend(s)
			require.Equal(t, api.DigestGroup{Count: 2, Items: []api.DigestItem{
				{Task: assigned, Title: "T", Reason: "budget"}, {Task: forAnybody, Title: "T", Reason: "budget"}}}, digest().Stuck)
			require.Contains(t, digest().Text, "на «T» не хватает бюджета")
		})
	}
}
