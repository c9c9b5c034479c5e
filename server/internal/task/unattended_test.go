package task_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

type crew struct {
	*st.Server
	t *testing.T
}

// online adds an agent that has asked for work in this way.
func (c crew) online(name string, take api.TaskTakeInput) st.Member {
	agent := c.Agent(name)
	require.Nil(c.t, st.Do(c.t, agent, api.TaskTake, take).Run)
	c.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected && e.Actor == name })
	return agent
}

func (c crew) idle(name string) st.Member { return c.online(name, api.TaskTakeInput{}) }

func (c crew) work(agent st.Member) api.Run {
	return c.Take(agent, c.Todo("WEB", "Other", api.TaskFields{}).Key)
}

func (c crew) change(name string, fields api.MemberFields) {
	st.Do(c.t, c.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: name, MemberFields: fields})
}

func TestAReadyTaskSaysWhyNobodyTakesIt(t *testing.T) {
	pause := api.MemberFields{Paused: api.Set(true)}
	because := func(code api.UnattendedCode, text string, agents ...string) *api.Unattended {
		return &api.Unattended{Code: code, Text: text, Agents: agents}
	}
	for name, c := range map[string]struct {
		team   func(crew)
		fields api.TaskFields
		want   *api.Unattended
		waits  int
	}{
		"an idle agent": {team: func(c crew) { c.Agent("gone"); c.idle("coder") }},
		"no agent for such work": {
			team: func(c crew) { c.online("architect", api.TaskTakeInput{RoutedOnly: true}) },
			want: because("offline", "No agent takes such work."),
		},
		"offline agents": {
			team: func(c crew) { c.Agent("tester"); c.Agent("coder") },
			want: because("offline", "coder, tester are offline.", "coder", "tester"),
		},
		"an offline assignee": {
			team: func(c crew) { c.Agent("coder"); c.idle("other") }, fields: api.TaskFields{Assignee: api.Set("coder")},
			want: because("offline", "coder is offline.", "coder"),
		},
		"an assignee that only reviews": {
			team:   func(c crew) { c.online("reviewer", api.TaskTakeInput{Kinds: []api.RunKind{api.RunReview}}) },
			fields: api.TaskFields{Assignee: api.Set("reviewer")}, want: because("offline", "No agent takes such work."),
		},
		"an agent that its runner has stopped": {
			team: func(c crew) {
				st.Do(c.t, c.idle("coder"), api.MemberUpdate, api.MemberUpdateInput{Member: "coder",
					RunnerProblems: api.Set([]api.RunnerProblem{{Code: api.ProblemStart, Agent: "coder", Text: "no program"}})})
			},
			want: &api.Unattended{Code: "offline", Text: "coder is stopped, and the Team page says why.", Agents: []string{"coder"}, Stopped: true},
		},
		"a paused agent": {
			team: func(c crew) { c.Agent("gone"); c.idle("coder"); c.change("coder", pause) },
			want: because("paused", "coder is paused.", "coder"),
		},
		"a paused assignee": {
			team: func(c crew) { c.idle("coder"); c.change("coder", pause) }, fields: api.TaskFields{Assignee: api.Set("coder")},
			want: because("paused", "coder is paused.", "coder"), waits: 1,
		},
		"a paused project": {
			team: func(c crew) { c.idle("coder"); tb.Change(c.t, c.Server, api.ProjectFields{Paused: api.Set(true)}) },
			want: because("paused", "Project WEB is paused."), waits: 1,
		},
		"a used budget": {
			team: func(c crew) {
				c.work(c.idle("coder"))
				c.change("coder", api.MemberFields{DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(1)})})
			},
			want: because("budget", "coder is out of budget for today.", "coder"),
		},
		"a busy agent": {
			team: func(c crew) { c.Agent("other"); c.change("other", pause); c.work(c.idle("coder")) },
			want: because("busy", "coder is busy with other work.", "coder"),
		},
		"a person's task": {team: func(c crew) { c.Agent("coder") }, fields: api.TaskFields{Assignee: api.Set("owner")}},
		"a person's capability": {
			team:   func(c crew) { c.change("owner", api.MemberFields{Capabilities: api.Set([]string{"legal"})}) },
			fields: api.TaskFields{Capabilities: api.Set([]string{"legal"})},
		},
		"a task that is not ready": {
			team: func(c crew) { c.Agent("coder") }, fields: api.TaskFields{NotBefore: api.Set(time.Now().AddDate(1, 0, 0))}, waits: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t, testclock.AtNoon)
			c.team(crew{s, t})
			parent := s.Todo("WEB", "Parent", api.TaskFields{Assignee: api.Set("owner")}).Key
			c.fields.Parent = api.Set(parent)
			key := s.Todo("WEB", "Child", c.fields).Key

			require.Equal(t, c.want, s.Task(key).Unattended)
			require.Len(t, s.Task(key).WaitingFor, c.waits)
			require.Nil(t, s.Task(parent).Unattended)
			require.Equal(t, c.want, s.Task(parent).Children[0].Unattended)
			list := func(filter api.TaskFilter) []api.Task {
				return st.Do(t, s.Owner, api.TaskList, api.TaskListInput{TaskFilter: filter}).Items
			}
			listed := list(api.TaskFilter{Parent: parent})
			require.Equal(t, c.want, listed[0].Unattended)
			if c.want == nil {
				listed = []api.Task{}
			}
			require.Equal(t, listed, list(api.TaskFilter{Unattended: true}))
		})
	}
}

func TestAnAgentThatRestsSaysUntilWhen(t *testing.T) {
	c := crew{tb.New(t), t}
	coder := c.idle("coder")
	run := c.work(coder)
	reset := run.StartedAt.Add(5 * time.Hour).Truncate(time.Second)
	st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(run), EndReason: api.EndFailed, Cause: api.CauseOutage, ResetAt: reset})
	why := c.Task(run.Task).Unattended
	require.Equal(t, api.UnattendedOffline, why.Code)
	require.Equal(t, []string{"coder"}, why.Agents)
	require.WithinDuration(t, reset, *why.Until, 0)
}

func TestTheReasonFollowsEachChangeAtOnce(t *testing.T) {
	c := crew{tb.New(t), t}
	peer, coder := c.Peer(), c.idle("coder")
	key := c.Todo("WEB", "T", api.TaskFields{}).Key
	require.Nil(t, peer.Task(key).Unattended)

	st.Do(t, c.Owner, api.ChatSend, api.ChatSendInput{Text: "@coder hello"})
	require.NotNil(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run)
	require.Nil(t, peer.Task(key).Unattended, "a reply keeps no agent from work")
	run := c.work(coder)
	require.Equal(t, api.UnattendedBusy, peer.Task(key).Unattended.Code)
	c.Submit(coder, run)
	require.Nil(t, peer.Task(key).Unattended)
	c.change("coder", api.MemberFields{Paused: api.Set(true)})
	require.Equal(t, api.UnattendedPaused, peer.Task(key).Unattended.Code)
}
