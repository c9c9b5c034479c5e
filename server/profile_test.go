package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func profiled(name string) api.TaskFields { return api.TaskFields{Profile: api.Set(name)} }

func offerProfiles(t *testing.T, m st.Member, name string, profiles ...string) {
	st.Do(t, m, api.MemberUpdate, api.MemberUpdateInput{Member: name, Profiles: api.Set(append([]string{}, profiles...))})
}

func TestProfileGoesOnlyToAnAgentThatOffersIt(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	plain, coder := s.Agent("plain"), s.Agent("coder")
	offerProfiles(t, coder, "coder", "strong")
	task := s.Todo("WEB", "Hard", profiled(" Strong"))
	assert.Equal(t, "strong", task.Profile)
	assert.Empty(t, task.WaitingFor)

	assert.Nil(t, st.Do(t, plain, api.TaskTake, api.TaskTakeInput{}).Task)
	assert.Contains(t, st.Refused(t, api.CodeConflict, plain, api.TaskTake, api.TaskTakeInput{Task: task.Key}).Error(), "profile:strong")
	assert.Nil(t, st.Do(t, coder, api.TaskTake, api.TaskTakeInput{RoutedOnly: true}).Task, "a profile does not route")
	assert.Equal(t, task.Key, st.Do(t, coder, api.TaskTake, api.TaskTakeInput{}).Task.Key)

	forAnybody := s.Todo("WEB", "Harder", profiled("strong"))
	assert.Equal(t, forAnybody.Key, st.Do(t, s.Owner, api.TaskTake, api.TaskTakeInput{}).Task.Key, "a person needs no model")
	for _, bad := range []string{"two words", "--model=x", "сильная"} {
		st.Refused(t, api.CodeInvalid, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: task.Key, TaskFields: profiled(bad)})
		st.Refused(t, api.CodeInvalid, coder, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", Profiles: api.Set([]string{bad})})
	}
	st.Refused(t, api.CodeForbidden, plain, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", Profiles: api.Set([]string{})})
	st.Refused(t, api.CodeForbidden, plain, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", RunnerProblems: api.Set([]api.RunnerProblem{})})
}

func TestProfileThatNobodyOffersAsks(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	coder, architect := s.Agent("coder"), s.Agent("architect")
	key := s.Todo("WEB", "Hard", profiled("strong")).Key
	stuck := func(why string) {
		t.Helper()
		assert.Contains(t, s.Waits(key), api.WaitCapability, why)
		asks := s.OpenAsks()
		require.Len(t, asks, 1, why)
		assert.Contains(t, asks[0].Text, "No member offers profile:strong", why)
	}
	stuck("nobody offers it")
	offerProfiles(t, architect, "architect", "strong")
	st.Do(t, architect, api.TaskTake, api.TaskTakeInput{RoutedOnly: true})
	stuck("an architect does not come for a coder's work")

	offerProfiles(t, coder, "coder", "strong")
	assert.Empty(t, s.Waits(key))
	assert.Empty(t, s.OpenAsks())

	st.Do(t, coder, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{Commands: api.Set([]string{})}})
	stuck("a runner that knows no profiles has started")
	for _, assignee := range []string{"architect", "owner"} {
		assert.Empty(t, st.Do(t, s.Owner, api.TaskAssign, api.TaskAssignInput{Task: key, Assignee: api.Set(assignee)}).WaitingFor, assignee)
	}
	waits := st.Do(t, s.Owner, api.TaskAssign, api.TaskAssignInput{Task: key, Assignee: api.Set("coder")}).WaitingFor
	assert.Equal(t, "coder does not offer profile:strong.", waits[0].Text)
	assert.Empty(t, st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: profiled("")}).WaitingFor)
}

func TestAnAgentCountsOnlyForWhatItsPresentRoleTakes(t *testing.T) {
	for role, take := range map[string]api.TaskTakeInput{
		"architect":              {RoutedOnly: true},
		"reviewer":               {Kinds: []api.RunKind{api.RunReview}},
		"reviewer with commands": {Kinds: []api.RunKind{api.RunReview, api.RunWork}, CommandsOnly: true},
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			s := st.New(t)
			s.Project("WEB", api.ProjectFields{})
			agent := s.Agent("agent")
			start := func() {
				st.Do(t, agent, api.MemberUpdate, api.MemberUpdateInput{Member: "agent", Profiles: api.Set([]string{"strong"}),
					MemberFields: api.MemberFields{Commands: api.Set([]string{})}})
			}
			start()
			st.Do(t, agent, api.TaskTake, api.TaskTakeInput{})
			st.Do(t, agent, api.ChatTake, api.ChatTakeInput{})
			key := s.Todo("WEB", "Hard", profiled("strong")).Key
			st.Do(t, agent, api.TaskTake, take)
			assert.Empty(t, s.OpenAsks(), "a client may ask in several ways")

			start()
			st.Do(t, agent, api.TaskTake, take)
			assert.Contains(t, s.Waits(key), api.WaitCapability)
			require.Len(t, s.OpenAsks(), 1)
			assert.Contains(t, st.Do(t, agent, api.MemberMe, api.Empty{}).Takes, api.RunReply)
			start()
			require.Len(t, s.OpenAsks(), 1, "a start alone changes nothing")

			assert.Equal(t, key, st.Do(t, agent, api.TaskTake, api.TaskTakeInput{}).Task.Key)
			assert.Empty(t, s.OpenAsks())
			assert.Equal(t, []api.RunKind{api.RunReply, api.RunWork}, st.Do(t, agent, api.MemberMe, api.Empty{}).Takes)
		})
	}
}

func TestModelPicksProfilesUntilThePlanIsApproved(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	architect := s.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	root := s.Todo("WEB", "Feature", api.TaskFields{Gated: api.Set(true)}).Key
	run := s.Take(architect, root)
	step := st.Do(t, architect, api.TaskPlan, api.TaskPlanInput{Write: api.Write{Run: run.ID}, Project: "WEB", Parent: root,
		Tasks: []api.PlannedTask{{Ref: "a", Title: "Step", TaskFields: profiled("cheap")}, {Ref: "b", Title: "Other"}}}).Items[0].Key
	assert.Equal(t, "cheap", s.Task(step).Profile)
	shown := s.Submit(architect, run).Revision

	st.Do(t, architect, api.TaskUpdate, api.TaskUpdateInput{Task: step, TaskFields: profiled("strong")})
	assert.NotEqual(t, shown, s.Task(root).Revision, "an approval covers the models that the person saw")
	s.Judge(root, api.Approve)
	refusal := st.Refused(t, api.CodeForbidden, architect, api.TaskUpdate, api.TaskUpdateInput{Task: step, TaskFields: profiled("dear")})
	assert.Contains(t, refusal.Error(), "change its profile")
}

func TestAgentWithNoTokenSaysSo(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Agent("coder")
	lacks := func() bool { return st.Do(t, s.Owner, api.MemberGet, api.MemberInput{Member: "coder"}).NoToken }
	assert.False(t, lacks())
	st.Do(t, s.Owner, api.TokenCreate, api.TokenCreateInput{Member: "coder", Label: "second"})
	for i, token := range st.Do(t, s.Owner, api.TokenList, api.TokenListInput{Member: "coder"}).Items {
		st.Do(t, s.Owner, api.TokenRevoke, api.TokenRevokeInput{ID: token.ID})
		assert.Equal(t, i == 1, lacks())
	}
	st.Do(t, s.Owner, api.TokenCreate, api.TokenCreateInput{Member: "coder", Label: "third"})
	assert.False(t, lacks())
}

func TestWorkForAStoppedAgentIsInTheOwnersInbox(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	s.Agent("coder")
	sibling := s.Agent("sibling")
	report := func(problems ...api.RunnerProblem) {
		st.Do(t, sibling, api.MemberUpdate, api.MemberUpdateInput{Member: "sibling", RunnerProblems: api.Set(append([]api.RunnerProblem{}, problems...))})
	}
	waits := func() (all []string) {
		for _, item := range st.Do(t, s.Owner, api.InboxList, api.InboxListInput{}).Items {
			all = append(all, item.Task.Key+" "+string(item.Wait.Code)+" "+item.Wait.Subject)
		}
		return all
	}
	report(api.RunnerProblem{Code: api.ProblemStart, Agent: "coder", Text: "no such program"})
	s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected && e.Actor == "sibling" })
	assert.Empty(t, waits(), "no work waits for it")
	key := s.Todo("WEB", "T", api.TaskFields{Assignee: api.Set("coder")}).Key
	assert.Equal(t, []string{key + " stopped coder"}, waits())
	report()
	assert.Empty(t, waits(), "it is merely offline")
	st.Do(t, s.Owner, api.TokenRevoke, api.TokenRevokeInput{ID: st.Do(t, s.Owner, api.TokenList, api.TokenListInput{Member: "coder"}).Items[0].ID})
	assert.Equal(t, []string{key + " stopped coder"}, waits())
}
